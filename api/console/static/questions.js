// The questions and approvals that runs wait on.

import { at, caller, get, keepDigits, post } from "./api.js";
import { h } from "./dom.js";
import { time } from "./format.js";
import { area, field, form, input, submit } from "./forms.js";
import { pageOf } from "./paged.js";
import { to } from "./route.js";
import { split } from "./split.js";
import { badge, button, empty, json, meta, notice, prose, section, toast } from "./widgets.js";

const CHOICES = {
  approve: ["Approve", "Refuse"],
  verify: ["It is right", "It is wrong"],
  outcome: ["It took effect", "It did not; run it again"],
  value: ["Send", "Decline"],
};

export function questionsPage({ app, scope }) {
  const page = split({
    name: "Questions", idOf: (q) => q.ref,
    row: (q) => [h("span.title", h("span.clip", q.text), badge(q.kind)), meta(time(q.time), q.trace, q.step)],
    load: (cursor) => get("questions", { app, scope, cursor }).then(pageOf("questions")),
    detail: async ({ id }) => detail(await get(at`questions/${id}`), () => page.drop([id])),
    empty: empty("No question waits"),
    blank: empty("What runs ask of you", "A run waits here when a tool needs approval, a step needs a person, or an action's end is not known."),
  });
  return page;
}

function detail(q, done) {
  return h("div.stack",
    prose(q.text, "div.prose.lead"),
    meta(time(q.time), h("a", { href: to("traces", { id: q.trace }) }, q.trace), q.step, q.claim && "worded by a model"),
    q.subject !== undefined && section("About", json(q.subject)),
    q.schema !== undefined && section("The value must fit", json(q.schema)),
    caller.may_review ? answerForm(q, done) : notice("warn", "Only a reviewer answers. Sign in with a link or a review token."));
}

// No key answers, and Enter in the note does not: an approval has effects that cannot be taken back.
function answerForm(q, done) {
  const [yes, no] = CHOICES[q.kind], note = input("note", "", { onkeydown: (event) => event.key === "Enter" && event.preventDefault() });
  async function send(answer) {
    await post(at`questions/${q.ref}/answer`, { ...answer, note: note.value });
    toast("Answered.");
    done();
  }
  return form("form.stack", ({ value }) => send(q.kind === "value" ? { value: valueOf(value, q.schema) } : { yes: true }),
    q.kind === "value" && field("Value", area("value", "", { required: true }), "JSON, or else text"),
    field("Note", note),
    h("div.actions", submit(yes), " ", button(no, () => send({ yes: false }))));
}

/** valueOf lets a schema say whether 2027 is a number or text. Numbers keep their digits. */
function valueOf(typed, schema) {
  if (schema?.type === "string") return typed;
  try {
    return JSON.parse(typed, keepDigits);
  } catch {
    return typed;
  }
}
