// Forms and their fields.

import { fill, h } from "./dom.js";
import { failure } from "./widgets.js";

/** form hands its values to submit, and shows a refusal beside the field at fault. */
export function form(selector, submit, ...content) {
  const problem = h("div.problem");
  const element = h(selector, { onsubmit, onkeydown }, content, problem);
  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  }
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(problem);
    try {
      await submit(Object.fromEntries(new FormData(element)));
    } catch (error) {
      fill(problem, failure(error));
      element.elements.namedItem(error.field?.replace(/\W.*/, ""))?.focus();
    }
    element.ariaBusy = null;
  }
  return element;
}

export const field = (label, control, hint) => h("label.field", h("span", label, hint && h("small", hint)), control);

export const input = (name, value, attributes) => h("input", { name, value, autocomplete: "off", ...attributes });

export const area = (name, value, attributes) => h("textarea", { name, dir: "auto", ...attributes }, value);

/** select takes choices that are values, or pairs of a value and its label. */
export function select(name, chosen, choices, attributes) {
  const option = ([value, label = value]) => h("option", { value, selected: value === chosen }, label);
  return h("select", { name, ...attributes }, choices.map((choice) => option([choice].flat())));
}

export const submit = (label, tone = "main") => h("button", { type: "submit", "data-tone": tone }, label);

/** lines reads a list that has a name on each line. Names may hold commas and spaces. */
export function lines(text) {
  const names = text.split(/\r?\n/).filter((line) => line.trim());
  return names.length ? names : null;
}
