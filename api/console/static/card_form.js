// The form that edits a card.

import { at, get, put } from "./api.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { area, field, form, input, lines, select, submit } from "./forms.js";
import { button } from "./widgets.js";

const CONSUMERS = [["", "all"], "production", "diagnosis"];

/** openCardForm stays open on a refusal, so that nothing typed is lost. */
export function openCardForm(card, saved) {
  let hash = card.hash;
  async function save({ consumer, steps, ...values }) {
    try {
      return await put(at`golden/cards/${card.id}`, { ...values, steps: lines(steps), consumers: consumer && [consumer], sources: card.sources, hash });
    } catch (error) {
      if (error.status !== 409) throw error;
      const latest = await get(at`golden/cards/${card.id}`);
      hash = latest.hash;
      throw new Error(`someone (${latest.author}) wrote version ${latest.version} meanwhile. Save again to replace it, or cancel and open the card again`);
    }
  }
  dialog("Edit the card", (close) => form("form.stack", async (values) => { await saved(await save(values)); close(); },
    field("Title", input("title", card.title)),
    field("When", area("when", card.when), "the situation that it applies to"),
    field("Lesson", area("text", card.text, { required: true, autofocus: true })),
    h("div.pairs",
      field("Kind", select("kind", card.kind, ["positive", "counterexample", "pattern"])),
      field("Consumers", select("consumer", card.consumers?.length === 1 ? card.consumers[0] : "", CONSUMERS)),
      field("Steps", area("steps", card.steps?.join("\n")), "one a line; none means all"),
      field("Expires", input("expires", card.expires, { placeholder: "never" }))),
    h("div.actions", submit("Save as a candidate"), button("Cancel", close))), "dialog.drawer.beside");
}
