// What stands in for content that is loading, missing or out of reach.
import { html } from "../vendor/htm-preact.mjs";
import { capital } from "../lib/format.js";
import { refresh } from "../lib/hooks.js";
import { Icon } from "./icon.js";

export function Loading() {
  return html`<div class="loading" role="status"><span class="unseen">Loading</span><i /><i /><i /></div>`;
}

/** @param {{icon: string, title: string, children: View}} props */
export function Empty({ icon, title, children }) {
  return html`<div class="empty"><${Icon} name=${icon} /><strong>${title}</strong><p>${children}</p></div>`;
}

/** @param {{tone: string, children: View}} props */
export function Note({ tone, children }) {
  return html`<div class="note ${tone}"><${Icon} name="warning" /><div>${children}</div></div>`;
}

/** @param {{error?: Error, floating?: boolean, children?: View}} props */
export function Problem({ error, floating, children }) {
  return error && html`<div class="note bad ${floating ? "floating" : ""}" role="alert"><${Icon} name="warning" /><div>${capital(error.message)}</div>${children}</div>`;
}

/**
 * Shows a resource. What has been loaded stays on the page, and in its place, when a later load fails.
 * @template T @param {import("../lib/hooks.js").Resource<T>} resource @param {(data: T) => View} show
 */
export function loaded({ data, error }, show) {
  return html`
    <${Problem} error=${error} floating=${data !== undefined}><button class="button small" onClick=${refresh}>Try again</button><//>
    ${data === undefined ? !error && html`<${Loading} />` : show(data)}`;
}

/** @param {{title: string, children: View}} props */
export function Missing({ title, children }) {
  return html`
    <div class="empty">
      <${Icon} name="question" /><h1>${title}</h1><p>${children}</p><a class="button" href="/">Go to Run History</a>
    </div>`;
}
