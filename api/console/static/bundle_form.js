// The form that builds a bundle.

import { post } from "./api.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { area, field, form, input, lines, select, submit } from "./forms.js";
import { place, refresh, to } from "./route.js";

/** openBundleForm starts from a request. If that is an earlier bundle's, the new one is compared with it. */
export function openBundleForm(request, earlier) {
  async function build(values) {
    const bundle = await post("evidence/bundle", {
      ...place(), ...request, ...values,
      budget: Number(values.budget), cycle: Number(values.cycle) || null, needs: lines(values.needs), explain: lines(values.explain),
    });
    history.pushState(null, "");
    refresh(to("bundles", { id: bundle.id, with: earlier }));
  }
  dialog("Build a bundle", () => form("form.stack", build,
    field("Query", area("query", request.query, { rows: 2, autofocus: true }), "with no query and no trace, an opening brief"),
    h("div.pairs",
      field("Trace", input("trace", request.trace)),
      field("Step", input("step", request.step)),
      field("Consumer", select("consumer", request.consumer, ["production", "diagnosis"])),
      field("Budget", input("budget", request.budget ?? 4000, { type: "number", min: 1, required: true }), "tokens")),
    h("details", h("summary", "More"), h("div.pairs",
      field("Cycle", input("cycle", request.cycle, { type: "number", min: 1, placeholder: "the latest" })),
      field("As of", input("as_of", request.as_of, { placeholder: "2027-01-02" })),
      field("Needs", area("needs", request.needs?.join("\n"), { rows: 2 }), "a step a line"),
      field("Explain", area("explain", request.explain?.join("\n"), { rows: 2 }), "a ref or id a line"))),
    h("div.actions", submit(earlier ? "Build and compare" : "Build"))));
}
