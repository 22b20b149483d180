// What a trace's diagnoses and control facts say.

import { h } from "./dom.js";
import { words } from "./format.js";
import { origin, refButton } from "./record.js";
import { badge, meta, prose } from "./widgets.js";

// Anyone who may write can record such a fact, with any data.
const text = (...values) => values.find((value) => typeof value === "string" && value);

/** readDecisions leaves out those that only say to go on. */
export function readDecisions(outline) {
  return outline.decisions.map((fact) => {
    const data = fact.data ?? {};
    return {
      fact,
      action: text(data.control),
      target: text(data.target_step),
      failed: text(data.failed_step),
      reason: text(data.reason_code),
      explanation: text(data.explanation, fact.text),
      evidence: Array.isArray(data.evidence) ? data.evidence.filter((ref) => /^[fugbt]\w+$/.test(text(ref) ?? "")) : [],
      inconclusive: data.inconclusive === true,
    };
  }).filter((d) => d.action !== "continue");
}

export function decisionList(decisions) {
  return h("div.stack", decisions.map(({ fact, ...d }) => h("div.panel",
    h("h3", headline(fact, d), " ", fact.kind === "diagnosis" && badge(fact.validated ? "validated" : "not_validated")),
    d.explanation && prose(d.explanation),
    meta(`cycle ${fact.cycle}`, d.reason && words(d.reason), origin(fact), refButton(fact.ref),
      d.evidence.length > 0 && ["evidence ", d.evidence.map((ref) => [refButton(ref), " "])]))));
}

function headline(fact, { action, target, inconclusive }) {
  if (fact.kind === "control") return ["Control", action && `: ${action}`, action === "reroute" && target && ` to ${target}`];
  return inconclusive ? "Diagnosis: inconclusive" : ["Diagnosis", target && `: the cause is in ${target}`];
}
