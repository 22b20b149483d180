// One trace: its picture, its decisions and its facts.

import { get } from "./api.js";
import { openBundleForm } from "./bundle_form.js";
import { decisionList, readDecisions } from "./decisions.js";
import { fill, h } from "./dom.js";
import { count, duration, time } from "./format.js";
import { select } from "./forms.js";
import { paged, pageOf } from "./paged.js";
import { picture } from "./picture.js";
import { eraseButton, factName, origin, refButton } from "./record.js";
import { to } from "./route.js";
import { badge, button, empty, meta, prose, section } from "./widgets.js";

const KINDS = ["task", "outcome", "artifact", "audit", "checkpoint", "call", "control", "truth", "obligation", "product", "validation", "feedback", "diagnosis", "reference"];
const EXCERPT = 120;

export async function traceDetail({ app, scope, id: trace }) {
  const address = { app, scope, trace };
  const [t, tasks] = await Promise.all([get("evidence/outline", address), get("evidence/facts", { ...address, kind: "task", limit: 10, excerpt: EXCERPT })]);
  const task = tasks.facts.find((f) => !f.step), facts = factList(address), decisions = readDecisions(t);
  const failing = t.steps.some((step) => step.attempts.at(-1).status === "failed");
  return h("article",
    h("header.head",
      h("div", h("h1", trace, " ", badge(t.status ?? "running")),
        meta(time(t.first), duration(t.first, t.last), count(t.steps.length, "step"), count(t.cycle, "cycle"), count(t.facts, "fact"),
          t.campaign && h("a", { href: to("traces", { campaign: t.campaign }) }, `campaign ${t.campaign}`))),
      h("div.actions",
        button("Build a bundle", () => openBundleForm({ trace, consumer: failing ? "diagnosis" : "production" }), { key: "b" }),
        h("a.button", { href: to("bundles", { trace }) }, "Its bundles"),
        eraseButton(t.ref, true))),
    task?.text && prose(task.text),
    t.steps.length > 0 && section("Steps and cycles", picture(t, decisions, facts.reveal)),
    decisions.length > 0 && section("Diagnoses and decisions", decisionList(decisions)),
    facts.element);
}

function factList(address) {
  const only = {}, chip = h("span"), list = h("div.facts");
  function narrow(changes) {
    Object.assign(only, changes);
    const clear = () => narrow({ step: null, cycle: null });
    fill(chip, only.step && button([h("span.clip", `${only.step}, cycle ${only.cycle}`), "×"], clear, { class: "chip", title: "Show every step" }));
    fill(list, paged({
      load: (cursor) => get("evidence/facts", { ...address, ...only, cursor, excerpt: EXCERPT }).then(pageOf("facts")),
      row: factRow, empty: empty("No fact matches"),
    }).element);
  }
  const filter = (name, choices) => select(name, "", [["", `Any ${name}`], ...choices], { "aria-label": name, onchange: (event) => narrow({ [name]: event.target.value }) });
  narrow();
  const filters = h("div.actions", chip, filter("kind", KINDS), filter("status", ["ok", "failed", "rejected", "deferred", "unknown"]));
  const header = h("header.head", h("h2", "Facts"), filters);
  function reveal(attempt) {
    narrow(attempt);
    header.scrollIntoView({ block: "nearest" });
  }
  return { reveal, element: h("section", header, list) };
}

function factRow(f) {
  return h("div.fact", { "data-standing": f.standing },
    h("div", refButton(f.ref, factName(f), { class: "name" }), meta(`cycle ${f.cycle}`, time(f.time), origin(f))),
    h("div",
      h("span.badges", f.status !== "ok" || f.kind === "outcome" ? badge(f.status) : null, f.standing && badge(f.standing), f.cut && badge("excerpt")),
      f.text && prose(f.text, "span.prose"),
      "data" in f && prose(JSON.stringify(f.data), "div.code")));
}
