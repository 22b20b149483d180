// Calls the HTTP API, and keeps the token. It is no cookie: cookies go to every port of a host.

const KEY = "dossier.token";

export const token = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

/** A session lapses by itself, so it may outlive the tab. A pasted token may not. */
export function keepToken(value, { lasting }) {
  dropToken();
  (lasting ? localStorage : sessionStorage).setItem(KEY, value);
}

export function dropToken() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/** caller is who is signed in, and what they may do. */
export const caller = {};

export const get = (path, query) => call("GET", `${path}?${new URLSearchParams(given(query))}`);
export const post = (path, body) => call("POST", path, JSON.stringify(given(body)));
export const put = (path, body) => call("PUT", path, JSON.stringify(given(body)));
export const remove = (path) => call("DELETE", path);

/** at escapes what it interpolates: at`golden/cards/${id}`. */
export const at = (parts, ...names) => String.raw({ raw: parts }, ...names.map(encodeURIComponent));

/** given drops empty fields, which the API refuses. */
export function given(fields = {}) {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null && value !== ""));
}

async function call(method, path, body) {
  const headers = { Authorization: `Bearer ${token() ?? ""}`, "Content-Type": "application/json" };
  const response = await fetch(`../${path}`, { method, headers, body }).catch(() => {
    throw new Error("the server does not answer; check that it is running");
  });
  const text = await response.text();
  if (response.ok) return JSON.parse(text, keepDigits);
  if (response.status === 401) dispatchEvent(new Event("refused"));
  const isProblem = response.headers.get("Content-Type") === "application/problem+json";
  const problem = isProblem ? JSON.parse(text) : { detail: `the server answered ${response.status}; try again` };
  throw Object.assign(new Error(problem.detail), problem);
}

/** keepDigits spares a number that a double would change, such as a long id or 1.10. */
export function keepDigits(_, value, context) {
  return typeof value === "number" && context && context.source !== String(value) ? JSON.rawJSON(context.source) : value;
}
