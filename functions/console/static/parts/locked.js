import { html, useState } from "../vendor/htm-preact.mjs";
import { useTitle } from "../lib/hooks.js";
import { hasTypedToken, keepToken, settings, signIn } from "../lib/session.js";
import { Input } from "./fields.js";
import { Brand } from "./header.js";
import { Problem } from "./states.js";

/** @type {Record<string, [title: string, text: string]>} */
const REASONS = {
  refused: ["Your session has ended", "Sign in again to come back to this page."],
  "signed-out": ["You are signed out", "Sign in to see your runs."],
  failed: ["The console could not start", ""],
};

function TokenForm() {
  const [typed, setTyped] = useState("");
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    keepToken(typed);
  }
  return html`
    <form class="stack" onSubmit=${submit}>
      <h1>This server needs its token</h1>
      <p class="muted">It is the one given to <code>reprise dev --token</code>. This tab keeps it until it is closed.</p>
      <${Problem} error=${hasTypedToken() ? new Error("The server did not accept that token.") : undefined} />
      <${Input} label="Token" type="password" required pattern="[ -~]+" autocomplete="current-password" autofocus value=${typed} onChange=${setTyped} />
      <button class="button primary">Continue</button>
    </form>`;
}

/** The screen for someone who is not signed in. @param {{reason: string, error?: Error}} props */
export function Locked({ reason, error }) {
  useTitle("Sign in");
  const [title, text] = REASONS[reason];
  return html`
    <main class="locked card stack">
      <${Brand} />
      ${reason === "refused" && !settings.oidc ? html`<${TokenForm} />` : html`
        <h1>${title}</h1>
        ${error ? html`<${Problem} error=${error} />` : html`<p class="muted">${text}</p>`}
        <button class="button primary" onClick=${signIn}>${settings.oidc ? "Sign in" : "Try again"}</button>`}
    </main>`;
}
