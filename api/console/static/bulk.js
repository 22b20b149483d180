// Deciding on many cards at once.

import { post } from "./api.js";
import { cardTitle } from "./card.js";
import { confirm, dialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { count, number, sentence } from "./format.js";
import { button, meta, toast } from "./widgets.js";

const MOST = 1000;

/** bulk keeps the marks. Each decision binds to the version that was marked. */
export function bulk(decided) {
  const listed = new Map(), element = h("div.bulk.actions");
  const marked = () => [...listed.values()].filter(({ box }) => box.checked).map(({ card }) => card);

  function box(card) {
    listed.set(card.id, { card, box: h("input", { type: "checkbox", "aria-label": `Mark ${cardTitle(card)}`, onchange: draw }) });
    return listed.get(card.id).box;
  }

  function markAll(checked) {
    for (const { box } of listed.values()) box.checked = checked;
    draw();
  }

  function draw() {
    const n = marked().length, link = (label, checked) => button(label, () => markAll(checked), { class: "name" });
    fill(element, n > 0 && [
      meta(h("b", `${number(n)} marked`), n < listed.size && link("Mark all that are listed", true), link("Clear", false)),
      button("Approve", () => ask("approved", "Approve"), { key: "A" }),
      button("Reject", () => ask("rejected", "Reject"), { key: "R" }),
    ]);
  }

  function ask(state, verb) {
    const cards = marked(), label = `${verb} ${count(cards.length, "card")}`;
    confirm(`${label}?`, h("ul.choices", cards.map((card) => h("li.clip", cardTitle(card)))), { label }, () => decide(cards, state));
  }

  async function decide(cards, state) {
    const results = [];
    try {
      for (let i = 0; i < cards.length; i += MOST) {
        const decisions = cards.slice(i, i + MOST).map(({ id, hash }) => ({ id, hash, state }));
        results.push(...(await post("golden/decisions", { decisions })).results);
      }
    } catch (error) {
      if (!results.length) throw error;
      const unanswered = count(cards.length - results.length, "card is", "cards are");
      dialog(`${unanswered} still marked`, () => h("p", sentence(`the first ${number(results.length)} went through, and then: ${error.message}`)));
    }
    report(results, state);
  }

  function report(results, state) {
    const taken = results.filter((r) => r.ok), refused = results.filter((r) => !r.ok);
    decided(taken.map((r) => r.id));
    toast(sentence(`${state} ${count(taken.length, "card")}`));
    const refusal = (r) => h("li", h("h3", cardTitle(listed.get(r.id).card)), sentence(r.detail));
    if (refused.length) dialog(`${count(refused.length, "decision was", "decisions were")} not taken`, () => h("ul.stack", refused.map(refusal)));
  }

  /** read takes the mark off a card that has changed, as it was put on other words. */
  function read(card) {
    const entry = listed.get(card.id);
    if (!entry || entry.card.hash === card.hash) return;
    entry.card = card;
    entry.box.checked = false;
    draw();
  }

  return {
    element, box, read,
    toggle: (id) => listed.get(id)?.box.click(),
    forget(ids) {
      for (const id of ids) listed.delete(id);
      draw();
    },
  };
}
