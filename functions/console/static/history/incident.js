import { html } from "../vendor/htm-preact.mjs";
import { Selected } from "../bulk/selection.js";
import { advice } from "../lib/advice.js";
import { post } from "../lib/api.js";
import { plural, where } from "../lib/format.js";
import { runPage } from "../lib/router.js";
import { Dialog } from "../parts/dialog.js";
import { Icon } from "../parts/icon.js";
import { Message } from "../parts/message.js";
import { tell } from "../parts/notice.js";
import { Badge } from "../parts/status.js";
import { Ago } from "../parts/time.js";

/** Selects exactly an incident's runs, which takes a null step to stay null. @param {Incident} incident */
export const selectionOf = ({ workflow, step, category }) => ({ workflow, step, category });

/** @param {Incident} incident */
export const nameOf = ({ workflow, step, category }) => [workflow, step, category].filter(Boolean).join(" ");

/** @param {{incident: Incident, gone: boolean, onReplay: () => void, onDismiss: () => void}} props */
export function IncidentRow({ incident, gone, onReplay, onDismiss }) {
  const look = incident.error && advice(incident.error);
  return html`
    <li class="incident ${gone ? "gone" : ""}">
      <b class="tally">${gone ? "Over" : plural(incident.runs, "run")}</b>
      <div>
        <p class="row">
          <a class="step-name" href=${runPage(incident.last_run)}>${where(incident)}</a><code class="chip">${incident.category}</code>
          ${look && html`<${Badge} tone=${look.tone} icon=${look.icon}>${look.label}<//>`}
          <small class="muted">${incident.runs > 1 && html`First <${Ago} time=${incident.first_at} />, last `}<${Ago} time=${incident.last_at} /></small>
        </p>
        ${incident.error && html`<${Message} text=${incident.error.message} />`}
      </div>
      <div class="row actions">
        <button class="button" onClick=${onDismiss}>Dismiss<span class="unseen"> ${nameOf(incident)}</span></button>
        <button class="button" onClick=${onReplay}><${Icon} name="replay" />Replay all<span class="unseen"> of ${nameOf(incident)}</span></button>
      </div>
    </li>`;
}

/** @param {{incident: Incident, onClose: () => void}} props */
export function DismissDialog({ incident, onClose }) {
  async function dismiss() {
    let dismissed = 0;
    for (let more = true; more; ) {
      /** @type {{runs: number, more: boolean}} */
      const done = await post("/incidents/dismiss", { ...selectionOf(incident), last_at: incident.last_at });
      dismissed += done.runs;
      more = done.more;
    }
    tell(`Dismissed ${plural(dismissed, "run")} of ${where(incident)}.`);
  }
  return html`
    <${Dialog} title="Dismiss this incident?" submit="Dismiss ${plural(incident.runs, "run")}" danger onSubmit=${dismiss} onClose=${onClose}>
      <${Selected} selection=${selectionOf(incident)} />
      <p>The runs stay failed, and bulk replays leave them out. Each can still be replayed from its own page. A run that fails from now on is not dismissed.</p>
    <//>`;
}
