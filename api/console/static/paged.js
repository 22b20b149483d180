// A list that loads a page at a time, as its end comes into view.

import { add, fill, h } from "./dom.js";
import { button, failure } from "./widgets.js";

/** load(cursor) gives {items, cursor}. loaded, if given, is told after each page. */
export function paged({ load, row, empty, loaded }) {
  const rows = h("ul.rows"), end = h("div.end");
  const list = { element: h("div.paged", rows, end), rows, items: [], more };
  let cursor, finished, loading;

  const watcher = new IntersectionObserver(([seen]) => seen.isIntersecting && more(), { rootMargin: "200px" });

  function more() {
    if (!finished) loading ??= next().finally(() => (loading = null));
    return loading;
  }

  async function next() {
    watcher.disconnect();
    fill(end, h("p.loading", "Loading…"));
    try {
      const page = await load(cursor);
      list.items.push(...page.items);
      add(rows, page.items.map((item) => h("li", row(item))));
      cursor = page.cursor;
      finished = !cursor;
      fill(end, finished ? !rows.firstChild && empty : button("Load more", more));
      if (!finished) watcher.observe(end);
      loaded?.();
    } catch (error) {
      fill(end, failure(error, more));
    }
  }

  more();
  return list;
}

/** pageOf names a reply's list as paged wants it. */
export const pageOf = (name) => (reply) => ({ items: reply[name], cursor: reply.cursor });
