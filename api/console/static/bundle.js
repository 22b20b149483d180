// The inspector: a bundle's text, and the account of what is in it and what is not.

import { openBundleForm } from "./bundle_form.js";
import { BUCKETS, budgetBar, bundleName, citation, passage, passages, spent, tokensOf } from "./bundle_parts.js";
import { chooseOther } from "./compare.js";
import { h } from "./dom.js";
import { count, number, start, time, words } from "./format.js";
import { eraseButton, factName, lookUp, refButton } from "./record.js";
import { to } from "./route.js";
import { badge, button, empty, fields, json, meta, notice, section, toast } from "./widgets.js";

const TIERS = { current: "facts of this run", history: "recalled, may be out of date", reviewed: "approved guidance" };

const REASONS = {
  budget: "Did not fit in the budget",
  repeat: "Repeats an item that is in",
  replaced: "A later fact replaced it",
  overlay: "Not for this step or consumer",
  invalid: "A product that failed its checks",
  not_read: "Not among the facts that the step reads",
  later: "Dated after the bundle's moment",
  expired: "Expired",
  irrelevant: "Too weak a match",
  outranked: "Better matches took its place",
  no_match: "Does not match",
  filtered: "Fails the filter",
  superseded: "A later unit supersedes it",
  current_trace: "Memory of this same trace",
  other_kind: "A kind of card that the profile leaves out",
  other_step: "A card for another step",
  other_consumer: "A card for another consumer",
};

export function bundleDetail(b) {
  const copy = async () => { await navigator.clipboard.writeText(b.text); toast("Copied the text."); };
  const element = h("article", { onpointerover: (event) => pair(element, event), onfocusin: (event) => pair(element, event) },
    h("header.head",
      h("div", h("h1", bundleName(b), " ", badge(b.overlay)),
        meta(time(b.time), spent(b), b.request.trace && h("a", { href: to("traces", { id: b.request.trace }) }, "open the trace"))),
      h("div.actions",
        navigator.clipboard && button("Copy text", copy),
        button("Vary…", () => openBundleForm(b.request, b.id), { title: "Build it again with a change, and compare" }),
        button("Compare…", () => chooseOther(b)),
        eraseButton(b.id))),
    b.degraded.map((cause) => notice("warn", cause)),
    budgetBar(b),
    h("div.columns",
      h("div.sections", section("Text", b.text ? h("div.text", passages(b).map(passage)) : empty("Nothing to say", "No fact, memory or card was relevant.")), making(b)),
      h("div.sections", section("What is in, and why", Object.keys(TIERS).map((name) => tier(b, name))), leftOut(b))));
  return element;
}

/** pair lights an item in the text and in the account together. */
function pair(element, event) {
  const cite = event.target.closest("[data-cite]")?.dataset.cite;
  for (const lit of element.querySelectorAll(".lit")) lit.classList.remove("lit");
  if (cite) for (const twin of element.querySelectorAll(`[data-cite="${cite}"]`)) twin.classList.add("lit");
}

function tier(b, name) {
  return h("div.tier", h("h3", name, h("small", TIERS[name])), BUCKETS.filter((bucket) => b.buckets[bucket].tier === name).map((bucket) => account(bucket, b.buckets[bucket])));
}

function account(name, bucket) {
  return h("div.bucket", { "data-bucket": name },
    h("h4", h("span.key", name), h("small.clip", { title: bucket.covers }, bucket.covers), h("b", bucket.items.length ? number(tokensOf(bucket)) : "empty")),
    bucket.items.map((item) => h("div.item", { "data-cite": item.cite }, citation(item), h("span", item.why, " ", item.excerpt && badge("excerpt")), h("small", number(item.tokens)))));
}

function leftOut(b) {
  const listed = Map.groupBy(b.omitted, (omission) => omission.reason);
  const reasons = [...new Set([...listed.keys(), ...Object.keys(b.omitted_counts)])];
  return section("What is out, and why", !reasons.length && h("p.meta", "Nothing that was considered was left out."), h("div", reasons.map((reason) => {
    const nearest = listed.get(reason) ?? [], total = b.omitted_counts[reason] ?? nearest.length;
    return folded([REASONS[reason] ?? words(reason), h("b", number(total))], () =>
      h("ul.omitted", nearest.map(omitted), total > nearest.length && h("li.meta", `and ${number(total - nearest.length)} more`)));
  })));
}

/** folded makes its content when it is first opened, as naming each record takes a request. */
function folded(summary, content) {
  const element = h("details", { ontoggle: () => element.children.length === 1 && element.append(content()) }, h("summary", summary));
  return element;
}

function omitted({ ref, id, bucket }) {
  return h("li", bucket && h("span.key", { "data-bucket": bucket }, bucket), ref ? named(ref) : id);
}

function named(ref) {
  const label = h("span.clip", ref);
  const name = (record) => [ref[0] === "f" ? factName(record) : record.title, record.text].filter(Boolean).join(": ");
  // Where it cannot be read, the ref stays as its name, and opening it says why.
  lookUp(ref).then((record) => (label.textContent = start(name(record) || ref)), () => {});
  return refButton(ref, label, { class: "name" });
}

function making({ selector, stages, request }) {
  const fate = ({ id, shown, why }) => h("li", named(id), h("small", `${shown ? "in" : "out"}: ${words(why)}`));
  return section("How it was built",
    fields({ Stages: stages.map(({ name, ms }) => `${name} ${ms.toFixed(1)} ms`).join(", "), Profile: selector.profile, "Cards ordered by": selector.model }),
    h("div",
      selector.eligible > 0 && folded(`${number(selector.chosen.length)} of ${count(selector.eligible, "eligible card")} chosen`, () => h("ul.omitted", selector.cards.map(fate))),
      folded("Request", () => json(request))));
}
