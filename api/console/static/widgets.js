// The small parts that every page uses.

import { add, fill, h } from "./dom.js";
import { number, sentence, words } from "./format.js";

const TONES = {
  ok: "good", approved: "good", recovered: "good", validated: "good",
  failed: "bad", rejected: "bad", invalid: "bad",
  deferred: "warn", flagged: "warn", degraded: "warn",
  running: "live", candidate: "live",
};

export const badge = (name) => h("span.badge", { "data-tone": TONES[name] }, words(name));

/** meta is a quiet line of details. */
export const meta = (...parts) => h("p.meta", parts.filter(Boolean).map((part) => h("span", part)));

export const notice = (tone, ...content) => h("div.notice", { "data-tone": tone, role: tone === "bad" && "alert" }, content);

export const empty = (title, ...hint) => h("div.empty", h("strong", title), h("p", hint));

export const section = (title, ...content) => h("section", h("h2", title), content);

export function failure(error, retry) {
  return notice("bad", h("span", sentence(error.message)), retry && button("Try again", retry));
}

/** button shows its key, which keys.js then serves. It takes no click while its work is in hand. */
export function button(label, work, { key, tone, ...attributes } = {}) {
  const onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(sentence(error.message), "bad");
    }
    element.ariaBusy = null;
  };
  const element = h("button", { type: "button", onclick, "aria-keyshortcuts": key, "data-tone": tone, ...attributes },
    label, key && h("kbd", { "aria-hidden": "true" }, key));
  return element;
}

/** awaited stands in for what is being loaded, and offers another try if that fails. */
export function awaited(load) {
  const element = h("div.awaited");
  (async function attempt() {
    fill(element, h("p.loading", "Loading…"));
    try {
      fill(element, await load());
    } catch (error) {
      fill(element, failure(error, ![404, 410].includes(error.status) && attempt));
    }
  })();
  return element;
}

const LONGEST = 20_000;

/** prose shows stored text. Megabytes would stall the page, so they wait for a click. */
export function prose(text, selector = "div.prose") {
  const element = h(selector, { dir: "auto" }, text.slice(0, LONGEST));
  const rest = () => button(`Show all ${number(text.length)} characters`, () => fill(element, text));
  return add(element, text.length > LONGEST && ["… ", rest()]);
}

export const json = (value) => prose(JSON.stringify(value, null, 2), "pre.data");

/** fields lists the values that are there, each beside its name. */
export function fields(values) {
  const present = Object.entries(values).filter(([, value]) => value && value.length !== 0);
  return h("dl.fields", present.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

let fading;

export function toast(message, tone) {
  const element = document.getElementById("toast");
  fill(element, h("span", { "data-tone": tone }, message));
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), tone === "bad" ? 10_000 : 4000);
}
