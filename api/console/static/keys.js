// One key does what the control that names it in aria-keyshortcuts does.

import { dialog } from "./dialog.js";
import { h } from "./dom.js";

const KEYS = [
  ["1 2 3 4 5", "Review, Bundles, Traces, Memory, Questions"],
  ["j k", "Next and previous in the list"],
  ["/", "Search"],
  ["a r e", "Approve, reject or edit the card"],
  ["n", "Write a note for the decision"],
  ["x", "Mark the card for a bulk decision"],
  ["A R", "Approve or reject the marked cards"],
  ["b", "Build a bundle"],
  ["Ctrl+Enter", "Send a form"],
  ["Esc", "Close a dialog, or leave a field"],
];

export function showKeys() {
  dialog("Keys", () => h("dl.fields", KEYS.map(([keys, use]) => [h("dt", keys.split(" ").map((key) => h("kbd", key))), h("dd", use)])));
}

const takesText = (element) => element.matches("textarea, select, input:not([type=checkbox])");

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (takesText(event.target)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // Shift decides the case of a letter, so that Caps Lock cannot turn a decision into a bulk one.
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  // A held key may run down a list. It must not decide on cards that no one has read.
  if (!control || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  if (takesText(control)) control.focus();
  else control.click();
}
