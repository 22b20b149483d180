// The address holds what is on screen, as #/page?app=…&scope=…&id=…, so that any view can be linked to.

import { given } from "./api.js";

export function current() {
  const [, page, query] = location.hash.match(/^(?:#\/)?([^?]*)(.*)$/s);
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function place() {
  const { app, scope } = current().params;
  return { app, scope };
}

/** to gives the address of a page, in the current app and scope unless others are named. */
export const to = (page, params) => `#/${page}?${new URLSearchParams(given({ ...place(), ...params }))}`;

/** here gives the current address with some parameters changed. */
export const here = (changes) => to(current().page, { ...current().params, ...changes });

export const go = (address) => location.assign(address);

/** swap is go with no entry in the history. It takes effect at once, so fast keys do not outrun it. */
export function swap(address) {
  history.replaceState(null, "", address);
  dispatchEvent(new Event("hashchange"));
}

/** refresh builds the page again from the server's data. */
export function refresh(address = location.hash) {
  history.replaceState(null, "", address);
  dispatchEvent(new Event("refresh"));
}
