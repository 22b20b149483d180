// One card, beside its evidence and its like, with the decisions that are open.

import { at, caller, get, post } from "./api.js";
import { openCardForm } from "./card_form.js";
import { confirm, dialog } from "./dialog.js";
import { marked } from "./diff.js";
import { fill, h } from "./dom.js";
import { count, number, sentence, start, time } from "./format.js";
import { input } from "./forms.js";
import { eraseButton, evidence, refButton } from "./record.js";
import { awaited, badge, button, fields, meta, notice, prose, section, toast } from "./widgets.js";

const FIRST_SOURCES = 8;
const LISTED_USES = 100;

const FLAGS = {
  source_erased: "Evidence that it cites was erased. Approve it again if it still holds.",
  expired: "It has expired, and no bundle shows it. Edit its date, or retire it.",
  failing: "Since its approval, more of the traces that it served failed than ended ok.",
};

export const cardTitle = (card) => start(card.title || card.text);

/** cardDetail tells the queue of each version that it reads, and of each change that it makes. */
export async function cardDetail(id, queue) {
  const element = h("div.card");
  async function load(read, refusal) {
    const card = await get(at`golden/cards/${id}`);
    queue.read(card);
    return fill(element, article(card, refusal && notice("bad", conflict(card, read, refusal))), caller.may_review && decisions(card, queue, load));
  }
  return load();
}

/** conflict says who got to a card first, if anyone did, and else what the server said. */
function conflict(card, read, refusal) {
  const review = card.reviews.at(-1);
  if (card.hash !== read.hash) return `${card.author} edited this card while you read it. Nothing was decided; this is the new version.`;
  if (card.reviews.length === read.reviews.length) return sentence(refusal.message);
  return `${review.reviewer} ${review.state} this card first. Your decision was not recorded.`;
}

function article(card, warning) {
  const base = card.serving?.version !== card.version && card.serving;
  return h("article",
    h("header.head",
      h("div", h("h1", start(card.title || "Untitled"), " ", badge(card.state)),
        meta(card.kind, `version ${card.version} by ${card.author}`, time(card.time), card.app_wide ? "serves the whole app" : `scope ${card.scope}`)),
      h("div.actions", eraseButton(card.id))),
    warning,
    card.flags.map((flag) => notice("warn", FLAGS[flag] ?? flag)),
    h("div.columns",
      h("div.sections", wording(card), base && changes(base, card), usage(card), reviews(card)),
      h("div.sections", section("Evidence", sources(card.sources ?? [])), section("Similar cards", awaited(() => similar(card))))));
}

const PARTS = {
  Title: (v) => v.title,
  When: (v) => v.when,
  Lesson: (v) => v.text,
  Kind: (v) => v.kind,
  Steps: (v) => v.steps?.join(", ") || "all",
  Consumers: (v) => v.consumers?.join(", ") || "all",
  Expires: (v) => v.expires,
  Sources: (v) => v.sources?.join(" "),
};

function wording(card) {
  return [
    card.when && section("When", prose(card.when, "div.prose.lead")),
    section("Lesson", prose(card.text, "div.prose.lead"), meta(`steps: ${PARTS.Steps(card)}`, `consumers: ${PARTS.Consumers(card)}`, card.expires && ["expires ", time(card.expires)])),
  ];
}

function changes(base, card) {
  const changed = Object.entries(PARTS).map(([name, of]) => [name, of(base) ?? "", of(card) ?? ""]).filter(([, before, after]) => before !== after);
  return section(`Changes from version ${base.version}, which still serves`,
    h("div.panel", changed.length ? fields(Object.fromEntries(changed.map(([name, before, after]) => [name, h("div.prose", marked(before, after))]))) : "The wording is the same."));
}

function usage({ usage: u }) {
  return (u.bundles > 0 || u.recurrences > 0) && section("Use", fields({
    "Failure met in": u.recurrences && count(u.recurrences, "trace"),
    "Shown in": u.bundles && [`${count(u.bundles, "bundle")}, last at `, time(u.last_used)],
    Served: u.traces && `${count(u.traces, "trace")}: ${number(u.ok)} ended ok, ${number(u.failed)} failed`,
  }));
}

function reviews(card) {
  const entry = (r) => h("li", meta(badge(r.state), `version ${r.version} by ${r.reviewer}`, time(r.time)), r.note && prose(r.note));
  return card.reviews.length > 0 && section("Reviews", h("ul.history", card.reviews.toReversed().map(entry)));
}

function sources(refs) {
  if (!refs.length) return h("p.meta", "It cites none.");
  const rest = refs.slice(FIRST_SOURCES);
  const more = rest.length > 0 && button(`${count(rest.length, "more source")}`, () => more.replaceWith(sources(rest)));
  return h("div.stack", refs.slice(0, FIRST_SOURCES).map(evidence), more);
}

async function similar(card) {
  const { cards } = await get(at`golden/cards/${card.id}/similar`);
  return h("div.stack", !cards.length && h("p.meta", "None is like it."), cards.map((other) => h("div.panel",
    h("h3", refButton(other.id, cardTitle(other), { class: "name" })),
    h("span.snippet", start(other.text)),
    meta(badge(other.state), `${Math.round(100 * other.score)}% alike`))));
}

function listUses(bundles) {
  const latest = bundles.slice(-LISTED_USES).reverse();
  dialog(`${count(bundles.length, "stored bundle")} used this card`, () => h("p.meta", latest.map((id) => refButton(id)), latest.length < bundles.length && "and earlier ones"));
}

function decisions(card, queue, load) {
  const note = input("note", "", { placeholder: "Note (n)", "aria-label": "A note for the decision", "aria-keyshortcuts": "n", onkeydown: (event) => event.key === "Enter" && !event.isComposing && note.blur() });
  const wide = h("input", { type: "checkbox", checked: card.app_wide });

  async function decide(action, extra) {
    try {
      const after = await post(at`golden/cards/${card.id}/${action}`, { hash: card.hash, note: note.value, ...extra });
      const review = after.reviews.at(-1);
      const done = review.reviewer === caller.name ? sentence(review.state).slice(0, -1) : `${review.reviewer} had already ${review.state}`;
      toast(`${done} “${start(cardTitle(card), 60)}”.`);
      if (!queue.changed(after)) await load();
      if (after.bundles?.length) listUses(after.bundles);
    } catch (error) {
      if (error.status !== 409) throw error;
      await load(card, error);
    }
  }

  const retire = () => confirm("Retire this card?", h("p", "No bundle will show it from now on."), { label: "Retire", tone: "danger" }, () => decide("retire"));
  const open = card.state === "candidate", approves = open || card.state === "approved";
  return h("footer.decide.actions",
    approves && button(open ? "Approve" : "Approve again", () => decide("approve", { app_wide: wide.checked }), { key: "a", tone: open && "main" }),
    open && button("Reject", () => decide("reject"), { key: "r" }),
    button("Edit", () => openCardForm(card, (edited) => queue.changed(edited) || load()), { key: "e" }),
    card.serving && button("Retire…", retire),
    (open || card.serving) && note,
    approves && !caller.scopes && h("label.check", wide, "For every scope"),
    queue.mark && h("button", { hidden: true, "aria-keyshortcuts": "x", onclick: () => queue.mark(card.id) }));
}
