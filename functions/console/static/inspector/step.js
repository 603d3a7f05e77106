import { html } from "../vendor/htm-preact.mjs";
import { advice } from "../lib/advice.js";
import { EFFECTS, MODES } from "../lib/effects.js";
import { dateTime, took } from "../lib/format.js";
import { bare, summary, takes } from "../lib/plan.js";
import { runPage, workflowPage } from "../lib/router.js";
import { Empty, Loading } from "../parts/states.js";
import { Badge, Cause, isOpen, Status } from "../parts/status.js";
import { Value } from "../parts/value.js";
import { Attempts } from "./attempts.js";
import { Items } from "./items.js";
import { StepLink } from "./link.js";
import { Doing } from "./outcome.js";

/** @param {{failure: Failure, path: string}} props */
function FailureBox({ failure, path }) {
  const { label, tone, icon } = advice(failure);
  return html`
    <div class="failure-box">
      <p class="row">
        <${Cause} failure=${failure} /><${Badge} tone=${tone} icon=${icon}>${label}<//>
        ${failure.in_doubt && html`<${Badge} tone="warn" icon="question">May have been applied<//>`}
        ${failure.step && failure.step !== path && html`<span>in <${StepLink} path=${failure.step} /></span>`}
      </p>
      <p class="message">${failure.message}</p>
    </div>`;
}

/** @param {Retry} retry */
const policyInBrief = ({ attempts, when, waits }) => (waits.length > 0 ? `Up to ${attempts} attempts, on ${when.join(", ")}` : "One attempt");

/** @param {{effect: Effect}} props */
function EffectPairs({ effect: { mode, state, resolved } }) {
  const look = EFFECTS[state];
  return html`
    ${look && html`<dt>Write</dt><dd><${Badge} ...${look}>${look.label}<//>${resolved && " as someone resolved it"}</dd>`}
    <dt>Mode</dt><dd><code>${mode}</code>: ${MODES[mode]}</dd>`;
}

/** @param {{run: Run, step: Step, node?: StepNode}} props */
function Recorded({ run, step, node }) {
  const edge = step.edge === null ? undefined : node?.on_failure[step.edge];
  return html`
    ${isOpen(step) && html`<p>It <${Doing} step=${step} />.</p>`}
    ${step.status === "undone" && html`<p>It succeeded, and a later step undid it. A replay runs it again under a new key.</p>`}
    ${step.error && html`<${FailureBox} failure=${step.error} path=${step.path} />`}
    ${step.attempts.length > 0 && html`<${Attempts} step=${step} />`}
    ${step.counts && html`<${Items} run=${run} step=${step} counts=${step.counts} />`}
    <dl class="pairs">
      ${step.called_run && html`<dt>Called run</dt><dd><a href=${runPage(step.called_run)}>${node?.calls} <code>${step.called_run}</code></a></dd>`}
      ${node?.if != null && html`<dt>Runs if</dt><dd><code>${bare(node.if)}</code></dd>`}
      ${edge && html`<dt>Failure edge</dt><dd>On ${takes(edge)}, then ${edge.target ? `go to ${edge.target}` : edge.then}</dd>`}
      ${step.effect && html`<${EffectPairs} effect=${step.effect} />`}
      ${step.key && html`<dt>Idempotency key</dt><dd><code>${step.key}</code></dd>`}
      ${node?.action && html`
        <dt>Retry policy</dt>
        <dd><a href=${workflowPage(run.workflow, node.id)}>${policyInBrief(node.action.retry)}</a></dd>`}
    </dl>
    ${step.input !== null && html`<${Value} label=${node?.action ? "Input sent" : "Input"} value=${step.input} run=${run.id} />`}
    ${(step.output !== null || step.status === "succeeded") && html`<${Value} key=${step.execution} label="Output" value=${step.output} run=${run.id} />`}`;
}

/** All that is on record of one step. @param {{run: Run, path: string, step?: Step, node?: StepNode, loading: boolean}} props */
export function StepPanel({ run, path, step, node, loading }) {
  const loop = path.includes("[") && path.slice(0, path.lastIndexOf("["));
  return html`
    <div>
      <div class="row"><h2 id="step-title" class="step-name" tabindex="-1">${path}</h2>${step && html`<${Status} status=${step.status} />`}</div>
      <p class="facts">
        ${node && html`<span>${summary(node)}</span>`}
        ${step?.started_at && html`<span>${dateTime(step.started_at)}</span><span>${took(step)}</span>`}
        ${loop && html`<span>An item of <${StepLink} path=${loop} /></span>`}
      </p>
    </div>
    ${node?.description && html`<p class="text">${node.description}</p>`}
    ${step ? html`<${Recorded} run=${run} step=${step} node=${node} />` : loading ? html`<${Loading} />` : html`
      <${Empty} icon="ring" title=${node ? "Not reached" : "No such step"}>Nothing is on record for this step in this run.<//>`}`;
}
