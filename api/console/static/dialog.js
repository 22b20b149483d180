// Dialogs. The browser traps the focus in one, closes it on Escape, and gives the focus back.

import { h } from "./dom.js";
import { form, submit } from "./forms.js";
import { button } from "./widgets.js";

/** dialog opens on what content(close) gives. */
export function dialog(title, content, selector = "dialog") {
  const close = () => element.close();
  const element = h(selector, { "aria-label": title, onclose: () => element.remove() },
    h("header", h("h2", title), button("Close", close, { tone: "quiet" })), h("div.body", content(close)));
  document.body.append(element);
  element.showModal();
  return element;
}

/** confirm asks before something that cannot be undone. */
export function confirm(title, explanation, { label, tone }, act) {
  dialog(title, (close) => form("form.stack", async () => { await act(); close(); },
    explanation, h("div.actions", submit(label, tone), button("Cancel", close, { autofocus: true }))));
}

export function closeDialogs() {
  for (const open of document.querySelectorAll("dialog")) open.close();
}
