import { html } from "../vendor/htm-preact.mjs";
import { route } from "../lib/api.js";
import { dateTime, tickIn } from "../lib/format.js";
import { Copy } from "../parts/copy.js";
import { Icon } from "../parts/icon.js";
import { Ago } from "../parts/time.js";

/** @param {Trigger} trigger */
function row({ kind, path, scheme, secret, cron, timezone, next }) {
  if (kind === "webhook") {
    return html`
      <dt><${Icon} name="bolt" /> Webhook</dt>
      <dd>
        <code>POST ${path}</code><${Copy} text=${location.origin + path} what="the webhook's address" />
        <p class="muted">${secret ? `Signed with ${secret}, by the ${scheme} scheme` : "Public: no signature is checked"}</p>
      </dd>`;
  }
  return html`
    <dt><${Icon} name="clock" /> Schedule</dt>
    <dd>
      <code>${cron}</code> in ${timezone}${next.length > 0 && html`, next <${Ago} time=${next[0]} />`}
      <p class="facts">${next.map((tick) => html`<time dateTime=${tick} title=${dateTime(tick)}>${tickIn(tick, timezone ?? "UTC")}</time>`)}</p>
    </dd>`;
}

/** @param {{workflow: Workflow}} props */
export function Triggers({ workflow }) {
  return html`
    <section class="card panel" id="triggers">
      <h2>Triggers</h2>
      <dl class="pairs">
        ${workflow.triggers.map(row)}
        <dt><${Icon} name="uses" /> API</dt><dd><code>POST ${route`/v1/workflows/${workflow.name}/runs`}</code></dd>
      </dl>
    </section>`;
}
