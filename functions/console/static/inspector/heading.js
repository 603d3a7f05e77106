import { html, useState } from "../vendor/htm-preact.mjs";
import { post, route } from "../lib/api.js";
import { took } from "../lib/format.js";
import { runPage, workflowPage } from "../lib/router.js";
import { Copy } from "../parts/copy.js";
import { Dialog } from "../parts/dialog.js";
import { Icon } from "../parts/icon.js";
import { isOpen, Status } from "../parts/status.js";
import { Ago } from "../parts/time.js";

/** @type {Record<string, string>} */
const STARTED_BY = { api: "through the API", webhook: "by a webhook", schedule: "on schedule", call: "by a call from", error: "to handle" };

/** @param {{url: string}} props */
export function AwsLink({ url }) {
  return html`<a href=${url} target="_blank" rel="noreferrer">AWS console <${Icon} name="external" /></a>`;
}

/** @param {{run: Run, onReplay?: () => void}} props */
export function Heading({ run, onReplay }) {
  const [cancelling, setCancelling] = useState(false);
  const execution = run.executions[run.executions.length - 1];
  const { kind, run: parent } = run.trigger;
  return html`
    <div class="heading">
      <div>
        <div class="row"><h1><a href=${workflowPage(run.workflow)}>${run.workflow}</a></h1><span id="run-status" role="status"><${Status} status=${run.status} /></span></div>
        <p class="facts">
          <span><code>${run.id}</code><${Copy} text=${run.id} what="the run's id" /></span>
          <span>Started <${Ago} time=${run.started_at} /> ${STARTED_BY[kind]} ${parent && html`<a href=${runPage(parent)}>${kind === "call" ? "another run" : "a failed run"}</a>`}</span>
          <span>${execution.number > 1 && `Execution ${execution.number} · `}${isOpen(run) ? `${took(execution)} so far` : `Took ${took(execution)}`}</span>
          ${execution.aws_url && html`<span><${AwsLink} url=${execution.aws_url} /></span>`}
        </p>
      </div>
      ${isOpen(run)
        ? html`<button key="cancel" class="button" onClick=${() => setCancelling(true)}><${Icon} name="stop" />Cancel run</button>`
        : html`<button key="replay" class="button" disabled=${!onReplay} onClick=${onReplay}><${Icon} name="replay" />Replay options</button>`}
    </div>
    ${cancelling && html`
      <${Dialog} title="Cancel this run?" submit="Cancel the run" danger onSubmit=${() => post(route`/runs/${run.id}/cancel`)} onClose=${() => setCancelling(false)}>
        <p>No further step or retry starts. Steps in flight finish and are recorded, and open approvals and called runs are cancelled.</p>
        <p class="muted">Nothing that has happened is undone. You can replay the run later.</p>
      <//>`}`;
}
