// Who is calling: nobody in particular, the holder of `reprise dev --token`, or someone signed in by OIDC.
// Tokens stay in sessionStorage, so they end with the tab.

const TOKEN = "reprise.token";

/** @type {Settings} */
export let settings = { api_base: "/v1", oidc: null };
/** @type {typeof import("./oidc.js") | undefined} */
let oidc;

/** Reads the settings and signs in. False means that the browser is leaving for the issuer. */
export async function begin() {
  const response = await fetch("/static/settings.json");
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail ?? `The console's settings answered ${response.status}.`);
  settings = body;
  if (!settings.oidc) return true;
  oidc = await import("./oidc.js");
  return oidc.resume(settings.oidc);
}

/** The bearer token to send, if any. @param {string | null} [refused] one that the API has just turned down */
export async function token(refused) {
  return settings.oidc && oidc ? oidc.accessToken(settings.oidc, refused) : sessionStorage.getItem(TOKEN);
}

export const hasTypedToken = () => sessionStorage.getItem(TOKEN) !== null;

/** @param {string} typed */
export function keepToken(typed) {
  sessionStorage.setItem(TOKEN, typed.trim());
  location.reload();
}

export function signIn() {
  if (settings.oidc && oidc) void oidc.signIn(settings.oidc);
  else location.reload();
}

export function signOut() {
  sessionStorage.removeItem(TOKEN);
  if (settings.oidc && oidc) oidc.signOut(settings.oidc);
  else location.reload();
}
