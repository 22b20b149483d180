// What the list, the inspector and the comparison all show of a bundle.

import { get } from "./api.js";
import { h } from "./dom.js";
import { number, start, time } from "./format.js";
import { pageOf } from "./paged.js";
import { refButton } from "./record.js";
import { place } from "./route.js";
import { badge, meta } from "./widgets.js";

export const BUCKETS = ["core", "engines", "aiskills", "memory", "golden"];

export function listBundles(trace) {
  const where = place();
  return (cursor) => get("evidence/bundles", { ...where, trace, cursor }).then(pageOf("bundles"));
}

export function bundleName({ request }) {
  return [request.trace, request.step, request.query && `“${start(request.query, 80)}”`].filter(Boolean).join(" · ") || "Opening brief";
}

export const spent = (b) => `${number(b.tokens)} of ${number(b.budget)} tokens`;

export function bundleRow(b) {
  return [h("span.title", h("span.clip", bundleName(b)), b.degraded.length > 0 && badge("degraded"), badge(b.overlay)), meta(time(b.time), spent(b))];
}

export const tokensOf = (bucket) => bucket.items.reduce((sum, item) => sum + item.tokens, 0);

/** budgetBar draws where the budget went. Bars that are compared share a scale. */
export function budgetBar(b, scale = b.budget) {
  const parts = BUCKETS.map((name) => [name, tokensOf(b.buckets[name])]);
  parts.push(["headings", Math.max(0, parts.reduce((left, [, tokens]) => left - tokens, b.tokens))], ["unused", b.budget - b.tokens]);
  return h("figure.budget",
    h("div.track", { "aria-hidden": "true", style: { width: `${(100 * b.budget) / scale}%` } },
      parts.map(([name, tokens]) => tokens > 0 && h("span", { "data-bucket": name, title: `${name}: ${number(tokens)}`, style: { flexGrow: tokens } }))),
    h("figcaption", parts.map(([name, tokens]) => h("span.key", { "data-bucket": name }, `${name} `, h("b", number(tokens))))));
}

/** passages splits the text into headings and cited items. Stored text is quoted, so it cannot start a line with a citation. */
export function passages(b) {
  const items = new Map(BUCKETS.flatMap((bucket) => b.buckets[bucket].items.map((item) => [item.cite, { ...item, bucket }])));
  return b.text.split(/\n(?!> )/).filter(Boolean).map((text) => {
    const item = items.get(text.match(/^\[(\w+)\]/)?.[1]);
    return { item, text: item ? text.slice(item.cite.length + 2) : text };
  });
}

export function passage({ item, text }) {
  if (!item) return h(text.startsWith("#") ? "div.line.heading" : "div.line.aside", text);
  return h("div.line", { "data-bucket": item.bucket, "data-cite": item.cite }, citation(item), h("span", text));
}

export const citation = (item) => refButton(item.ref, `[${item.cite}]`, { class: "cite", title: `In because: ${item.why}` });
