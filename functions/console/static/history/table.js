import { html } from "../vendor/htm-preact.mjs";
import { plural, took } from "../lib/format.js";
import { runPage } from "../lib/router.js";
import { Cause, Status } from "../parts/status.js";
import { Ago } from "../parts/time.js";

/** @type {Record<string, string>} */
const TRIGGERS = { api: "API", webhook: "Webhook", schedule: "Schedule", call: "Call", error: "Error handler" };

/** @param {{run: Run}} props */
function Row({ run }) {
  const replays = run.executions.length - 1;
  return html`
    <tr>
      <td><${Status} status=${run.status} /></td>
      <td><a class="whole-row" href=${runPage(run.id)}><b>${run.workflow}</b> <code class="muted" title=${run.id}>${run.id.slice(-8)}</code></a></td>
      <td class="cause">
        ${run.error && html`<span class="step-name">${run.error.step}</span> <${Cause} failure=${run.error} /> `}
        ${replays > 0 && html`<span class="muted">after ${plural(replays, "replay")}</span>`}
      </td>
      <td class="muted minor">${TRIGGERS[run.trigger.kind]}</td>
      <td class="muted figure minor">${took(run.executions[replays] ?? run)}</td>
      <td class="muted figure"><${Ago} time=${run.started_at} /></td>
    </tr>`;
}

/** @param {{runs: Run[]}} props */
export function RunTable({ runs }) {
  return html`
    <table class="runs">
      <thead>
        <tr><th>Status</th><th>Run</th><th>Failure</th><th class="minor">Trigger</th><th class="figure minor">Took</th><th class="figure">Started</th></tr>
      </thead>
      <tbody>${runs.map((run) => html`<${Row} key=${run.id} run=${run} />`)}</tbody>
    </table>`;
}
