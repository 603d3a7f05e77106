import { html } from "../vendor/htm-preact.mjs";
import { capital, plural, took } from "../lib/format.js";
import { runPage } from "../lib/router.js";
import { Labels } from "../parts/labels.js";
import { Cause, Status } from "../parts/status.js";
import { Ago } from "../parts/time.js";

/** @type {Record<string, string>} The others go by their kind. */
const TRIGGERS = { api: "API", queue: "SQS", event: "EventBridge", error: "Error handler" };
const UNSTARTED = ["queued", "skipped"];

/** @param {{run: Run}} props */
function Row({ run }) {
  const replays = run.executions.length - 1;
  return html`
    <tr>
      <td><${Status} status=${run.status} /></td>
      <td><a class="whole-row" href=${runPage(run.id)}><b>${run.workflow}</b> <code class="muted" title=${run.id}>${run.id.slice(-8)}</code></a></td>
      <td class="labelled"><${Labels} labels=${run.labels} /></td>
      <td class="cause">
        ${run.error && html`<span class="step-name">${run.error.step}</span> <${Cause} failure=${run.error} /> `}
        ${replays > 0 && html`<span class="muted">after ${plural(replays, "replay")}</span> `}
        ${run.dismissed_by && html`<span class="muted">dismissed by ${run.dismissed_by}</span>`}
      </td>
      <td class="muted minor">${TRIGGERS[run.trigger.kind] ?? capital(run.trigger.kind)}</td>
      <td class="muted figure minor">${!UNSTARTED.includes(run.status) && took(run.executions[replays] ?? run)}</td>
      <td class="muted figure"><${Ago} time=${run.started_at} /></td>
    </tr>`;
}

/** @param {{runs: Run[]}} props */
export function RunTable({ runs }) {
  return html`
    <table class="runs">
      <thead>
        <tr><th>Status</th><th>Run</th><th>Labels</th><th>Failure</th><th class="minor">Trigger</th><th class="figure minor">Took</th><th class="figure">Started</th></tr>
      </thead>
      <tbody>${runs.map((run) => html`<${Row} key=${run.id} run=${run} />`)}</tbody>
    </table>`;
}
