// Choosing the app and the scope.

import { get } from "./api.js";
import { dialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { input } from "./forms.js";
import { paged, pageOf } from "./paged.js";
import { current, to } from "./route.js";
import { button, empty } from "./widgets.js";

const DEFAULT = "default";

/** settle fills in what the address leaves out: the default if it holds anything, else the first that does. */
export async function settle({ app, scope }, caller) {
  app ??= (await likeliest("apps")) ?? caller.app ?? DEFAULT;
  scope ??= (await likeliest("scopes", { app })) ?? caller.scopes?.[0] ?? DEFAULT;
  return { app, scope };
}

async function likeliest(list, query) {
  const first = async (prefix) => (await get(list, { ...query, prefix, limit: 1 })).names[0];
  return (await first(DEFAULT)) === DEFAULT ? DEFAULT : first();
}

export function pickers({ app, scope }, withScope) {
  return [
    picker("App", app, (query) => get("apps", query), (name) => ({ app: name, scope: null })),
    withScope && picker("Scope", scope, (query) => get("scopes", { app, ...query }), (name) => ({ scope: name })),
  ];
}

function picker(label, chosen, ask, placeOf) {
  const open = () => dialog(label, (close) => {
    const results = h("div.choices");
    const search = (prefix) => fill(results, paged({
      load: (cursor) => ask({ prefix, cursor }).then(pageOf("names")),
      row: (name) => h("a.row", { href: to(current().page, placeOf(name)), onclick: close, "aria-current": name === chosen && "true" }, name),
      empty: empty(prefix ? "No name starts with that" : "Nothing has been written yet"),
    }).element);
    const box = input("prefix", "", {
      type: "search", autofocus: true, placeholder: "Starts with…", "aria-label": "Starts with",
      oninput: () => search(box.value),
      onkeydown: (event) => event.key === "Enter" && !event.isComposing && results.querySelector("a")?.click(),
    });
    return h("div.stack", box, search());
  });
  return button([h("small", label), h("span.clip", chosen)], open, { class: "picker" });
}
