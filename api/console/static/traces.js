// The list of traces.

import { get } from "./api.js";
import { h } from "./dom.js";
import { count, duration, time } from "./format.js";
import { form, input, select } from "./forms.js";
import { pageOf } from "./paged.js";
import { go, to } from "./route.js";
import { split } from "./split.js";
import { traceDetail } from "./trace.js";
import { badge, empty, meta } from "./widgets.js";

const STATUSES = [["", "Any status"], "running", "ok", "failed", "rejected", "deferred", "unknown"];

export function tracesPage({ app, scope, status, contains, campaign }) {
  const filtered = status || contains || campaign;
  const tools = form("form.inline", (values) => go(to("traces", { campaign, ...values })),
    input("contains", contains, { type: "search", placeholder: "Part of a name", "aria-label": "Part of a trace's name", "aria-keyshortcuts": "/" }),
    select("status", status, STATUSES, { "aria-label": "Status", onchange: () => tools.requestSubmit() }));
  return split({
    name: "Traces", row, idOf: (t) => t.trace, detail: traceDetail,
    tools: [tools, campaign && meta(`Campaign ${campaign}`, h("a", { href: to("traces", { status, contains }) }, "show all"))],
    load: (cursor) => get("evidence/traces", { app, scope, status, contains, campaign, cursor }).then(pageOf("traces")),
    empty: filtered ? empty("No trace matches", h("a", { href: to("traces") }, "Clear the filters")) : empty("No traces yet"),
    blank: !filtered && empty("Each run, step by step", "A trace starts with its first fact. Send one with ", h("code", "dossier record"), " or ", h("code", "POST /evidence/facts"), "."),
  });
}

function row(t) {
  return [
    h("span.title", h("span.clip", t.trace), badge(t.status ?? "running")),
    meta(time(t.last), count(t.facts, "fact"), t.cycle > 1 && count(t.cycle, "cycle"), duration(t.first, t.last), t.campaign),
  ];
}
