// Starts the console, and shows the page that the address names.

import { caller } from "./api.js";
import { bundlesPage } from "./bundles.js";
import { closeDialogs } from "./dialog.js";
import { fill, h } from "./dom.js";
import { onKey, showKeys } from "./keys.js";
import { memoryPage } from "./memory.js";
import { pickers, settle } from "./places.js";
import { questionsPage } from "./questions.js";
import { reviewPage } from "./review.js";
import { current, refresh, swap, to } from "./route.js";
import { codeInAddress, signIn, signInPage, signOut } from "./signin.js";
import { tracesPage } from "./traces.js";
import { button, failure } from "./widgets.js";

const PAGES = new Map([
  ["review", { title: "Review", open: reviewPage, wholeApp: true }],
  ["bundles", { title: "Bundles", open: bundlesPage }],
  ["traces", { title: "Traces", open: tracesPage }],
  ["memory", { title: "Memory", open: memoryPage }],
  ["questions", { title: "Questions", open: questionsPage }],
]);

const root = document.getElementById("root");
let shown;

async function render() {
  const { page, params } = current();
  if (!PAGES.has(page)) return swap(to("review"));
  if (!params.app || !params.scope) {
    return settle(params, caller).then((place) => swap(to(page, { ...params, ...place })), (error) => fill(root, failure(error, render)));
  }
  // Choosing another entry keeps the list, and its place.
  const key = to(page, { ...params, id: null, with: null });
  if (shown?.key !== key) {
    closeDialogs();
    const { title, open } = PAGES.get(page);
    const focused = document.activeElement.name;
    shown = { key, view: open(params) };
    document.title = `${title} · Dossier`;
    fill(root, bar(page, params), h("main", shown.view.element));
    if (focused) root.querySelector(`.tools select[name="${focused}"]`)?.focus();
  }
  shown.view.show(params);
}

function bar(page, params) {
  const tab = ([name, { title }], i) => h("a", {
    href: to(name), "aria-current": name === page && "page", "aria-keyshortcuts": i + 1,
    onclick: name === page && ((event) => { event.preventDefault(); refresh(to(name)); }),
  }, title);
  return h("header.bar",
    h("span.brand", h("img", { src: "icon.svg", alt: "" }), h("span", "Dossier")),
    h("nav", [...PAGES].map(tab)),
    h("div.places", pickers(params, !PAGES.get(page).wholeApp)),
    h("div.session",
      button("Keys", showKeys, { key: "?", tone: "quiet", class: "keys" }),
      button("Sign out", signOut, { tone: "quiet", title: `Signed in as ${caller.name}` })));
}

async function start() {
  addEventListener("hashchange", () => codeInAddress() && location.reload());
  if (!(await signIn())) return fill(root, signInPage());
  addEventListener("refused", () => location.reload());
  addEventListener("hashchange", () => codeInAddress() || render());
  addEventListener("refresh", () => { shown = null; render(); });
  addEventListener("popstate", closeDialogs);
  addEventListener("keydown", onKey);
  render();
}

start().catch((error) => fill(root, signInPage(error)));
