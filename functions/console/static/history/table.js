import { html } from "../vendor/htm-preact.mjs";
import { plural, shortId, took } from "../lib/format.js";
import { runPage } from "../lib/router.js";
import { Labels } from "../parts/labels.js";
import { Cause, Status } from "../parts/status.js";
import { Ago } from "../parts/time.js";
import { triggerLook } from "../parts/trigger.js";

const UNSTARTED = ["queued", "skipped"];

/** @param {{run: Run, gone: boolean}} props */
function Row({ run, gone }) {
  const replays = run.executions.length - 1;
  return html`
    <tr class=${gone ? "gone" : ""}>
      <td>${gone ? "Off this page" : html`<${Status} status=${run.status} />`}</td>
      <td><a class="whole-row" href=${runPage(run.id)}><b>${run.workflow}</b> <code class="muted" title=${run.id}>${shortId(run.id)}</code></a></td>
      <td class="labelled"><${Labels} labels=${run.labels} /></td>
      <td class="cause">
        ${run.error && html`<span class="step-name">${run.error.step}</span> <${Cause} failure=${run.error} /> `}
        ${replays > 0 && html`<span class="muted">after ${plural(replays, "replay")}</span> `}
        ${run.dismissed_by && html`<span class="muted">dismissed by ${run.dismissed_by}</span>`}
      </td>
      <td class="muted minor">${triggerLook(run.trigger.kind).name}</td>
      <td class="muted figure minor">${!UNSTARTED.includes(run.status) && took(run.executions[replays] ?? run)}</td>
      <td class="muted figure"><${Ago} time=${run.started_at} /></td>
    </tr>`;
}

/** @param {{rows: import("../parts/steady.js").Row<Run>[]}} props */
export function RunTable({ rows }) {
  return html`
    <table class="runs">
      <thead>
        <tr><th>Status</th><th>Run</th><th>Labels</th><th>Failure</th><th class="minor">Trigger</th><th class="figure minor">Took</th><th class="figure">Started</th></tr>
      </thead>
      <tbody>${rows.map(({ key, item, gone }) => html`<${Row} key=${key} run=${item} gone=${gone} />`)}</tbody>
    </table>`;
}
