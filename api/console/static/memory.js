// Memory: search, read and erase units.

import { get, post } from "./api.js";
import { h } from "./dom.js";
import { start, time } from "./format.js";
import { form, input } from "./forms.js";
import { pageOf } from "./paged.js";
import { eraseButton, lookUp, unitFields } from "./record.js";
import { go, to } from "./route.js";
import { split } from "./split.js";
import { badge, empty, meta, notice, prose } from "./widgets.js";

const HITS = 100;

export function memoryPage({ app, scope, q }) {
  const tools = form("form", (values) => go(to("memory", { q: values.q.trim() })),
    input("q", q, { type: "search", placeholder: "Search memory", "aria-label": "Search memory", "aria-keyshortcuts": "/" }));

  async function search() {
    const { hits, degraded } = await post("memory/search", { app, scope, query: q, limit: HITS });
    tools.append(...degraded.map((cause) => notice("warn", cause)));
    return { items: hits };
  }

  async function detail({ id }) {
    const unit = await lookUp(id), hit = view.items.find((item) => item.ref === id && item.why);
    return h("article.reading",
      h("header.head", h("h1", start(unit.title || (unit.trace ? `From trace ${unit.trace}` : unit.id))), h("div.actions", eraseButton(unit.ref))),
      hit && notice(null, `Found by ${hit.why}. ${hit.relevant ? "A bundle would count it as a match." : "Too weak a match for a bundle."}`),
      prose(unit.text, "div.prose.lead"),
      unitFields(unit));
  }

  const view = split({
    name: "Memory", tools, detail, row, idOf: (unit) => unit.ref,
    load: q ? search : (cursor) => get("memory/units", { app, scope, cursor }).then(pageOf("units")),
    empty: q ? empty("Nothing matches", "Try other words, or another scope.") : empty("No memory yet"),
    blank: !q && empty("What a scope remembers", "Notes, messages and documents land here, and so does what each closed trace taught. Write one with ", h("code", "dossier remember"), "."),
  });
  return view;
}

function row(unit) {
  return [
    unit.title && h("span.title", h("span.clip", start(unit.title))),
    h("span.snippet", { dir: "auto" }, start(unit.text)),
    meta(time(unit.time), unit.author, unit.trace && `trace ${unit.trace}`, unit.pinned && badge("pinned"), unit.relevant === false && badge("weak_match")),
  ];
}
