// Signing in: by the code in a link, or with a pasted token.

import { caller, dropToken, get, keepToken, post, remove, token } from "./api.js";
import { h } from "./dom.js";
import { field, form, input, submit } from "./forms.js";
import { failure } from "./widgets.js";

export const codeInAddress = () => location.hash.match(/^#code=(\w+)/)?.[1];

/** signIn reports whether someone is signed in. A spent link does not end a session that is still good. */
export async function signIn() {
  const code = codeInAddress();
  if (code) {
    history.replaceState(null, "", "#/");
    try {
      keepToken((await post("console/session", { code })).token, { lasting: true });
    } catch (error) {
      if (!token()) throw error;
    }
  }
  if (token()) await identify();
  return Boolean(token());
}

async function identify() {
  try {
    Object.assign(caller, await get("caller"));
  } catch (error) {
    if (error.status !== 401) throw error;
    dropToken();
    throw new Error("the session has ended, or the token is unknown");
  }
}

export async function signOut() {
  await remove("console/session");
  dropToken();
  location.reload();
}

export function signInPage(error) {
  async function paste(values) {
    const pasted = values.token.trim().replace(/^Bearer\s+/i, "");
    if (/[^ -~]/.test(pasted)) throw new Error("that is not a token; copy it again");
    keepToken(pasted, { lasting: false });
    await identify();
    location.reload();
  }
  return h("main.signin.stack",
    h("h1.brand", h("img", { src: "icon.svg", alt: "" }), "Dossier"),
    error && failure(error),
    h("p", "Open the link that the server printed when it started. A link works once. For another, run the server's command again with this flag:"),
    h("pre.data", "dossier serve --link"),
    form("form.stack", paste, field("Or paste a token", input("token", "", { type: "password", required: true }), "kept until this tab closes"), submit("Sign in")));
}
