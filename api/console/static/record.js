// Any record, by its ref: in a drawer, or in place.

import { at, caller, get, remove } from "./api.js";
import { confirm, dialog } from "./dialog.js";
import { h } from "./dom.js";
import { count, start, time } from "./format.js";
import { current, here, refresh, to } from "./route.js";
import { awaited, badge, button, fields, json, meta, prose, toast } from "./widgets.js";

const KINDS = {
  f: { noun: "fact", view: factView },
  u: { noun: "unit", view: unitView },
  t: { noun: "trace", view: traceView },
  g: { noun: "card", view: cardSummary },
  b: { noun: "bundle", view: (b) => h("a", { href: to("bundles", { ...placeOf(b.request), id: b.id }) }, "Open the bundle") },
};

const BRIEF = 600;

export const lookUp = (ref) => get(at`evidence/refs/${ref}`);

const placeOf = ({ app, scope }) => ({ app, scope });

/** refButton opens a ref's record. */
export const refButton = (ref, label = ref, attributes) => button(label, () => openRecord(ref), { class: "ref", ...attributes });

function openRecord(ref) {
  const { noun, view } = KINDS[ref[0]] ?? { noun: "record" };
  const load = async () => h("div.stack", view(await lookUp(ref)), h("div.actions", eraseButton(ref)));
  dialog(`${noun} ${ref}`, () => awaited(load), "dialog.drawer").closedBy = "any";
}

export function eraseButton(ref, erased) {
  const { noun } = KINDS[ref[0]];
  const erase = async () => {
    const counts = Object.entries(await remove(at`evidence/refs/${ref}`)).filter(([, n]) => n);
    toast(`Erased ${counts.map(([name, n]) => count(n, name.slice(0, -1))).join(", ") || `the ${noun}`}.`);
    refresh(here({ id: erased || current().params.id === ref ? null : current().params.id }));
  };
  const warning = noun === "bundle" ? "Its records stay." : "What was derived from it goes too, as do the stored bundles that used it.";
  const ask = () => confirm(`Erase this ${noun}?`, h("p", `${warning} This cannot be undone.`), { label: `Erase the ${noun}`, tone: "danger" }, erase);
  return caller.may_erase && button("Erase…", ask, { tone: "risky" });
}

const traceLink = (record) => record.trace && h("a", { href: to("traces", { ...placeOf(record), id: record.trace }) }, record.trace);

export const factName = (f) => [f.step, f.kind, f.name].filter(Boolean).join(" · ");

export const origin = (record) => ({ model: "a model's claim", user: "from the user", contract: "from the contract" })[record.source];

function factView(f) {
  return [
    h("h3", factName(f), " ", badge(f.status), " ", f.validated && badge("validated")),
    f.text && prose(f.text),
    "data" in f && json(f.data),
    fields({
      Trace: traceLink(f) || "none: it holds for the whole scope", Cycle: f.trace && String(f.cycle), Time: f.time, Source: origin(f) ?? f.source,
      Needs: f.needs?.join(", "), Id: f.id, Campaign: f.campaign, Expires: time(f.expires), Pinned: f.pinned && "yes", Scope: f.scope,
    }),
  ];
}

export function unitFields(u) {
  return fields({
    Id: u.id, Time: time(u.time), Author: u.author, Source: origin(u) ?? u.source, "Distilled from": traceLink(u),
    Group: u.group && [u.group, u.seq != null && `, place ${JSON.stringify(u.seq)}`], Supersedes: u.supersedes?.join(", "),
    Expires: time(u.expires), Pinned: u.pinned && "yes", Scope: u.scope, Tags: u.tags && json(u.tags),
  });
}

function unitView(u) {
  return [u.title && h("h3", u.title), prose(u.text), unitFields(u)];
}

function traceView(t) {
  return [h("h3", "Trace ", traceLink(t), " ", badge(t.status ?? "running")), meta(time(t.first), count(t.facts, "fact"), count(t.cycle, "cycle"), t.campaign)];
}

/** cardSummary gives the version that bundles show, if there is one. */
function cardSummary(card) {
  const shown = card.serving ?? card;
  return [
    h("h3", shown.title || "Untitled", " ", badge(card.serving ? "approved" : card.state)),
    prose(shown.text),
    fields({ When: shown.when && prose(shown.when), Kind: shown.kind, Steps: shown.steps?.join(", "), Version: String(shown.version) }),
    h("a", { href: to("review", { app: card.app, state: card.state, id: card.id }) }, "Open it in Review"),
  ];
}

/** evidence shows a record briefly, in place. */
export function evidence(ref) {
  return h("div.panel", awaited(async () => {
    const record = await lookUp(ref).catch((error) => {
      if (error.status !== 404) throw error;
    });
    if (!record) return h("p.meta", `${ref} was erased, or is beyond this token's reach.`);
    if (ref[0] === "t") return traceView(record);
    return [
      h("h3", refButton(ref, record.kind ? factName(record) : start(record.title || "Memory"), { class: "name", title: "Open the whole record" }), " ", record.status && record.status !== "ok" && badge(record.status)),
      record.text && prose(start(record.text, BRIEF)),
      "data" in record && prose(start(JSON.stringify(record.data), BRIEF), "div.code"),
      meta(time(record.time), record.trace && ["trace ", traceLink(record)], origin(record)),
    ];
  }));
}
