// The shape of every page: a list, and beside it the entry that the address names.

import { fill, h } from "./dom.js";
import { paged } from "./paged.js";
import { current, here, refresh, swap } from "./route.js";
import { awaited, button } from "./widgets.js";

const wide = matchMedia("(min-width: 60rem)");

/** idOf(item) names an entry in the address, row(item) words it, and detail(params) loads it. */
export function split({ name, tools, foot, load, idOf, row, before, detail, empty, blank }) {
  const pane = h("div.pane", { role: "region", "aria-label": "Details" });
  const link = (item) => h("a.row", { href: here({ id: idOf(item), with: null }), "data-id": idOf(item) }, row(item));
  const list = paged({ load, empty, row: (item) => [before?.(item), link(item)], loaded });
  const links = () => [...list.rows.querySelectorAll("a.row")];
  const linkOf = (id) => links().find((a) => a.dataset.id === id);

  const element = h("div.split",
    h("div.side", { role: "region", "aria-label": name }, h("div.tools", tools), list.element, foot),
    h("div.main", h("div.back", button(`← ${name}`, () => swap(here({ id: null })), { tone: "quiet" })), pane),
    [["j", 1], ["k", -1]].map(([key, step]) => h("button", { hidden: true, "aria-keyshortcuts": key, onclick: () => move(step) })));

  function loaded() {
    if (!element.isConnected) return;
    if (!current().params.id && wide.matches && list.rows.firstChild) swap(links()[0].href);
    else if (!current().params.id) fill(pane, blank);
    mark();
  }

  function mark() {
    list.rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const chosen = linkOf(current().params.id);
    chosen?.setAttribute("aria-current", "true");
    return chosen;
  }

  function show(params) {
    element.classList.toggle("open", Boolean(params.id));
    mark()?.scrollIntoView({ block: "nearest" });
    if (params.id) fill(pane, awaited(() => detail(params))).scrollTo(0, 0);
    else if (list.rows.firstChild) loaded();
  }

  async function move(step) {
    const neighbour = () => links()[links().indexOf(linkOf(current().params.id)) + step];
    if (!neighbour() && step > 0) await list.more();
    const next = neighbour();
    if (!next) return;
    swap(next.href);
    next.focus({ preventScroll: true });
  }

  /** drop takes entries out of the list. If one of them is open, the next takes its place. */
  function drop(ids) {
    const all = links(), stays = (a) => !ids.includes(a.dataset.id), open = current().params.id;
    const place = all.indexOf(linkOf(open));
    const next = all.slice(place + 1).find(stays) ?? all.findLast(stays);
    for (const a of all) if (!stays(a)) a.parentElement.remove();
    if (!element.isConnected) return;
    if (!next) refresh(here({ id: null }));
    else if (ids.includes(open)) swap(next.href);
  }

  /** update words an entry again, from a newer reading of it. */
  function update(item) {
    const a = linkOf(idOf(item));
    if (a) fill(a, row(item));
  }

  return { element, show, drop, update, items: list.items };
}
