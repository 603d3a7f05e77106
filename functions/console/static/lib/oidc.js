// The OIDC code flow with PKCE, for a public client.
import * as oauth from "../vendor/oauth4webapi.js";
import { lock } from "./lock.js";

/** @typedef {oauth.Tokens & {expires: number}} Held */

const TOKENS = "reprise.oidc.tokens";
const PENDING = "reprise.oidc.pending";
const SIGNED_OUT = "reprise.oidc.signed-out";
const root = `${location.origin}/`;
// Only a console that is itself on plain HTTP, which browsers trust on loopback alone, may use such an issuer.
const options = { [oauth.allowInsecureRequests]: location.protocol === "http:" };

/** @returns {Held | null} */
const held = () => JSON.parse(sessionStorage.getItem(TOKENS) ?? "null");

/** @param {oauth.Tokens} tokens */
function hold(tokens) {
  const expires = Date.now() + (tokens.expires_in ?? 3600) * 900; // Renewed with a tenth of its life left.
  sessionStorage.setItem(TOKENS, JSON.stringify({ ...held(), ...tokens, expires }));
}

/** Finishes a sign-in or starts one. False means that the browser is leaving. @param {SignIn} config */
export async function resume(config) {
  const answer = new URLSearchParams(location.search);
  if (location.pathname === "/" && (answer.has("code") || answer.has("error"))) await finish(config, answer);
  if (await accessToken(config)) return true;
  if (sessionStorage.getItem(SIGNED_OUT)) {
    lock("signed-out");
    return true;
  }
  await signIn(config);
  return false;
}

/** @param {SignIn} config */
export async function signIn(config) {
  const state = oauth.generateRandomState();
  // Without one of ours, Cognito puts its own into the ID token of someone who signs in through Google or Okta.
  const nonce = oauth.generateRandomNonce();
  const verifier = oauth.generateRandomCodeVerifier();
  sessionStorage.removeItem(SIGNED_OUT);
  sessionStorage.removeItem(TOKENS);
  sessionStorage.setItem(PENDING, JSON.stringify({ state, nonce, verifier, page: location.href }));
  leave(config.authorization_endpoint, {
    response_type: "code", client_id: config.client_id, redirect_uri: root, scope: config.scope, state, nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier), code_challenge_method: "S256", audience: config.audience,
  });
}

/** @param {SignIn} config @param {URLSearchParams} answer */
async function finish(config, answer) {
  /** @type {{state: string, nonce: string, verifier: string, page: string} | null} */
  const pending = JSON.parse(sessionStorage.getItem(PENDING) ?? "null");
  sessionStorage.removeItem(PENDING);
  history.replaceState(null, "", pending?.page ?? root);
  if (!pending && held()) return; // The Back button led through the issuer again.
  if (!pending || pending.state !== answer.get("state")) throw new Error("The issuer's answer is not for a sign-in that this tab started.");
  if (answer.has("error")) throw new Error(`The issuer said: ${answer.get("error_description") ?? answer.get("error")}`);
  const checked = oauth.validateAuthResponse(config, config, answer, pending.state);
  const response = await oauth.authorizationCodeGrantRequest(config, config, oauth.None(), checked, root, pending.verifier, options);
  hold(await oauth.processAuthorizationCodeResponse(config, config, response, { expectedNonce: pending.nonce }));
}

/** @type {Promise<void> | undefined} Shared, since an issuer may accept each refresh token only once. */
let renewal;

/** A live access token, or null. @param {SignIn} config @param {string | null} [refused] */
export async function accessToken(config, refused) {
  const tokens = held();
  if (tokens && (tokens.expires <= Date.now() || tokens.access_token === refused)) {
    renewal ??= renew(config, tokens).finally(() => (renewal = undefined));
    await renewal;
  }
  return held()?.access_token ?? null;
}

/** @param {SignIn} config @param {Held} tokens */
async function renew(config, tokens) {
  if (!tokens.refresh_token) return sessionStorage.removeItem(TOKENS);
  // An issuer that cannot be reached is an error to try again; one that says no ends the session.
  const response = await oauth.refreshTokenGrantRequest(config, config, oauth.None(), tokens.refresh_token, options);
  await oauth.processRefreshTokenResponse(config, config, response).then(hold, () => sessionStorage.removeItem(TOKENS));
}

/** @param {SignIn} config */
export function signOut(config) {
  const hint = held()?.id_token;
  sessionStorage.removeItem(TOKENS);
  sessionStorage.setItem(SIGNED_OUT, "yes");
  lock("signed-out");
  if (!config.end_session_endpoint) return;
  // Cognito reads logout_uri; other issuers read the two standard parameters.
  leave(config.end_session_endpoint, { client_id: config.client_id, logout_uri: root, post_logout_redirect_uri: root, id_token_hint: hint });
}

/** @param {string} endpoint @param {Record<string, string | undefined>} parameters */
function leave(endpoint, parameters) {
  const url = new URL(endpoint);
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  location.replace(url);
}
