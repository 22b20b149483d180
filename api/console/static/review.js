// The review queue.

import { caller, get } from "./api.js";
import { bulk } from "./bulk.js";
import { cardDetail, cardTitle } from "./card.js";
import { h } from "./dom.js";
import { number, start } from "./format.js";
import { select } from "./forms.js";
import { pageOf } from "./paged.js";
import { go, to } from "./route.js";
import { split } from "./split.js";
import { badge, empty, meta } from "./widgets.js";

const QUEUES = { candidate: "To review", flagged: "Flagged", approved: "Approved", rejected: "Rejected", retired: "Retired" };

export function reviewPage({ app, state = "candidate" }) {
  const queues = select("state", state, Object.entries(QUEUES), { "aria-label": "Queue", onchange: () => go(to("review", { state: queues.value })) });
  const only = state === "flagged" ? { flagged: true } : { state };

  async function recount() {
    const counts = await get("golden/counts", { app });
    for (const option of queues.options) option.text = `${QUEUES[option.value]} (${number(counts[option.value])})`;
  }

  function drop(ids) {
    marks?.forget(ids);
    view.drop(ids);
  }

  const marks = caller.may_review && state === "candidate" ? bulk((ids) => { drop(ids); recount(); }) : null;
  const queue = {
    mark: marks?.toggle,
    read(card) {
      view.update(card);
      marks?.read(card);
    },
    /** changed reports whether the card has left the queue. */
    changed(card) {
      const stays = { approved: Boolean(card.serving), flagged: card.flags.length > 0 }[state] ?? card.state === state;
      if (!stays) drop([card.id]);
      recount();
      return !stays;
    },
  };
  const view = split({
    name: "Cards", tools: queues, foot: marks?.element, before: marks?.box, row, idOf: (card) => card.id, detail: ({ id }) => cardDetail(id, queue),
    load: (cursor) => Promise.all([get("golden/cards", { app, ...only, cursor }), cursor || recount()]).then(([page]) => pageOf("cards")(page)),
    empty: empty(state === "candidate" ? "Nothing to review" : `No ${state} cards`),
    blank: empty("Lessons that a person has checked", "A failure that recurs and gets fixed drafts a card, and a client may propose one. No bundle shows it until it is approved here."),
  });
  return view;
}

function row(card) {
  const edited = card.serving && card.state === "candidate";
  return [
    h("span.title", h("span.clip", cardTitle(card))),
    h("span.snippet", { dir: "auto" }, start(card.text)),
    meta(card.kind, card.time.slice(0, 10), card.scope !== "default" && card.scope, edited && badge("edited"), card.flags.length > 0 && badge("flagged")),
  ];
}
