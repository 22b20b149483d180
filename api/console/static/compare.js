// Two bundles, compared.

import { budgetBar, bundleName, bundleRow, listBundles, passage, passages, spent } from "./bundle_parts.js";
import { dialog } from "./dialog.js";
import { diff, marked } from "./diff.js";
import { h } from "./dom.js";
import { count, time, words } from "./format.js";
import { paged } from "./paged.js";
import { here } from "./route.js";
import { badge, empty, fields, meta, section } from "./widgets.js";

export function chooseOther(b) {
  const others = async (cursor) => {
    const page = await listBundles()(cursor);
    return { ...page, items: page.items.filter((other) => other.id !== b.id) };
  };
  dialog("Compare with", () => h("div.choices", paged({
    load: others,
    row: (other) => h("a.row", { href: here({ with: other.id }) }, bundleRow(other)),
    empty: empty("This scope has no other bundle", "Vary this one to get a second."),
  }).element));
}

export function comparison(before, after) {
  const scale = Math.max(before.budget, after.budget), changes = changedPassages(before, after);
  const total = (kind) => changes.filter(([change, { item }]) => item && change === kind).length;
  const side = (title, b) => section(title,
    h("div", h("h3", h("a", { href: here({ id: b.id, with: null }) }, bundleName(b)), " ", badge(b.overlay)), meta(time(b.time), spent(b))),
    budgetBar(b, scale));
  return h("article",
    h("header.head",
      h("div", h("h1", "Two bundles"), meta(`${count(total("same"), "item")} in both`, `${total("del")} only in the first`, `${total("ins")} only in the second`)),
      h("div.actions", h("a.button", { href: here({ id: before.id, with: after.id }) }, "Swap"), h("a.button", { href: here({ with: null }) }, "Stop comparing"))),
    side("First (−)", before), side("Second (+)", after),
    section("Request", changedFields(before.request, after.request)),
    section("Text", h("div.text", changes.map(([change, part]) => h(change === "same" ? "div" : change, passage(part))))));
}

/** changedPassages goes by what a passage says, as its citation's number moves when others come and go. */
function changedPassages(before, after) {
  const [first, second] = [passages(before), passages(after)];
  let i = 0, j = 0;
  return diff(first.map((p) => p.text), second.map((p) => p.text)).map(([change]) => {
    const parts = [change !== "ins" && first[i++], change !== "del" && second[j++]];
    return [change, parts.findLast(Boolean)];
  });
}

function changedFields(before, after) {
  const show = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  const changed = Object.keys({ ...before, ...after }).filter((name) => show(before[name]) !== show(after[name]));
  if (!changed.length) return h("p.meta", "The requests are the same.");
  return fields(Object.fromEntries(changed.map((name) => [words(name), marked(show(before[name]), show(after[name]))])));
}
