import { html } from "../vendor/htm-preact.mjs";
import { route } from "../lib/api.js";
import { dateTime, tickIn } from "../lib/format.js";
import { bare } from "../lib/plan.js";
import { Copy } from "../parts/copy.js";
import { Icon } from "../parts/icon.js";
import { Ago } from "../parts/time.js";
import { triggerLook } from "../parts/trigger.js";

/** @type {Record<string, (trigger: Trigger) => View>} */
const DETAILS = {
  webhook: ({ path, scheme, secret, if: condition }) => html`
    <code>POST ${path}</code><${Copy} text=${location.origin + path} what="the webhook's address" />
    <p class="muted">${secret ? `Signed with ${secret}, by the ${scheme} scheme` : "Public: no signature is checked"}</p>
    ${condition !== null && html`<p class="muted">Only if <code>${bare(condition)}</code></p>`}`,
  schedule: ({ cron, timezone, next }) => html`
    <code>${cron}</code> in ${timezone}${next.length > 0 && html`, next <${Ago} time=${next[0]} />`}
    <p class="facts">${next.map((tick) => html`<time dateTime=${tick} title=${dateTime(tick)}>${tickIn(tick, timezone ?? "UTC")}</time>`)}</p>`,
  queue: ({ arn }) => (arn === null ? "The queue that the stack makes for it" : html`<code>${bare(arn)}</code>`),
  event: ({ pattern, bus }) => html`
    <code>${JSON.stringify(pattern)}</code>
    <p class="muted">On ${bus === null ? "the default bus" : html`<code>${bare(bus)}</code>`}</p>`,
};

/** @param {string} kind @param {View} details */
function row(kind, details) {
  const { name, icon } = triggerLook(kind);
  return html`<dt><${Icon} name=${icon} /> ${name}</dt><dd>${details}</dd>`;
}

/** @param {{workflow: Workflow}} props */
export function Triggers({ workflow }) {
  return html`
    <section class="card panel" id="triggers">
      <h2>Triggers</h2>
      <dl class="pairs">
        ${workflow.triggers.map((trigger) => row(trigger.kind, DETAILS[trigger.kind]?.(trigger)))}
        ${row("api", html`<code>POST ${route`/v1/workflows/${workflow.name}/runs`}</code>`)}
      </dl>
    </section>`;
}
