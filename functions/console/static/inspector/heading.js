import { html } from "../vendor/htm-preact.mjs";
import { took } from "../lib/format.js";
import { runPage, workflowPage } from "../lib/router.js";
import { Copy } from "../parts/copy.js";
import { Icon } from "../parts/icon.js";
import { Labels } from "../parts/labels.js";
import { isOpen, Status } from "../parts/status.js";
import { Ago } from "../parts/time.js";

/** @type {Record<string, string>} */
const STARTED_BY = {
  api: "through the API", webhook: "by a webhook", schedule: "on schedule", queue: "by a queue's message", event: "by an EventBridge event",
  call: "by a call from", error: "to handle", outage: "by a service going down or coming up",
};

/** @param {{url: string}} props */
export function AwsLink({ url }) {
  return html`<a href=${url} target="_blank" rel="noreferrer">AWS console <${Icon} name="external" /></a>`;
}

/** @param {{run: Run, children: View}} props */
export function Heading({ run, children }) {
  const execution = run.executions[run.executions.length - 1];
  const { kind, run: parent } = run.trigger;
  return html`
    <div class="heading">
      <div>
        <div class="row"><h1><a href=${workflowPage(run.workflow)}>${run.workflow}</a></h1><span id="run-status" role="status"><${Status} status=${run.status} /></span></div>
        <p class="facts">
          <span><code>${run.id}</code><${Copy} text=${run.id} what="the run's id" /></span>
          <span>${["queued", "skipped"].includes(run.status) ? "Accepted" : "Started"} <${Ago} time=${run.started_at} /> ${STARTED_BY[kind]} ${parent && html`<a href=${runPage(parent)}>${kind === "call" ? "another run" : "a failed run"}</a>`}</span>
          <span>${execution.number > 1 && `Execution ${execution.number} · `}${isOpen(run) ? `${took(execution)} so far` : `Took ${took(execution)}`}</span>
          ${execution.aws_url && html`<span><${AwsLink} url=${execution.aws_url} /></span>`}
        </p>
        <${Labels} labels=${run.labels} />
      </div>
      ${children}
    </div>`;
}
