import { html } from "../vendor/htm-preact.mjs";
import { advice } from "../lib/advice.js";
import { EFFECTS, MODES } from "../lib/effects.js";
import { dateTime, duration, number, took } from "../lib/format.js";
import { chooses, turnOf } from "../lib/kinds.js";
import { bare, idOf, summary, takes } from "../lib/plan.js";
import { runPage, workflowPage } from "../lib/router.js";
import { Message } from "../parts/message.js";
import { Empty, Loading } from "../parts/states.js";
import { Badge, Cause, isOpen, Status } from "../parts/status.js";
import { Ago } from "../parts/time.js";
import { Value } from "../parts/value.js";
import { Attempts } from "./attempts.js";
import { Doing } from "./doing.js";
import { Items } from "./items.js";
import { StepLink } from "./link.js";

/** @param {{failure: Failure, step: Step}} props */
function FailureBox({ failure, step: { path, effect } }) {
  const { label, tone, icon } = advice(failure);
  // The error is as it was recorded, and knows nothing of a resolution since.
  const settled = effect?.resolved && EFFECTS[effect.state];
  return html`
    <div class="failure-box">
      <p class="row">
        <${Cause} failure=${failure} />
        ${settled ? html`<${Badge} ...${settled}>Resolved as ${settled.label.toLowerCase()}<//>` : html`
          <${Badge} tone=${tone} icon=${icon}>${label}<//>
          ${failure.in_doubt && html`<${Badge} tone="warn" icon="question">May have been applied<//>`}`}
        ${failure.step && failure.step !== path && html`<span>in <${StepLink} path=${failure.step} /></span>`}
      </p>
      <${Message} text=${failure.message} />
    </div>`;
}

/** What the definition says of how a step goes. @param {{node: StepNode, taken: number | null}} props `taken` is a switch's case */
function FlowPairs({ node, taken }) {
  const { repeat, await: awaits } = node;
  return html`
    ${node.if !== null && html`<dt>Runs if</dt><dd><code>${bare(node.if)}</code></dd>`}
    ${chooses(node) && html`
      <dt>Cases</dt>
      <dd><ol class="cases">${node.branches.map((branch, at) => html`
        <li><code>${branch.if === null ? "otherwise" : bare(branch.if)}</code> ${at === taken && html`<${Badge} tone="info" icon="tick">Taken<//>`}</li>`)}
      </ol></dd>`}
    ${repeat && html`
      <dt>Until</dt><dd><code>${bare(repeat.until)}</code></dd>
      <dt>Rounds</dt><dd>At most ${number(repeat.max)}${repeat.every_seconds > 0 && `, ${duration(repeat.every_seconds * 1000)} apart`}</dd>`}
    ${awaits && html`<dt>Waits</dt><dd>At most ${duration(awaits.timeout_seconds * 1000)}</dd>`}
    ${awaits && awaits.lookback_seconds > 0 && html`<dt>Looks back</dt><dd>${duration(awaits.lookback_seconds * 1000)} before the run</dd>`}`;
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
    ${isOpen(step) && html`
      <p>It <${Doing} step=${step} />${step.waiting_for && step.wake_at && html`, and times out <${Ago} time=${step.wake_at} />`}.</p>`}
    ${step.status === "undone" && html`<p>It succeeded, and a later step undid it. A replay runs it again under a new key.</p>`}
    ${step.error && html`<${FailureBox} failure=${step.error} step=${step} />`}
    ${step.attempts.length > 0 && html`<${Attempts} step=${step} />`}
    ${step.counts && html`<${Items} run=${run} step=${step} node=${node} counts=${step.counts} />`}
    <dl class="pairs">
      ${step.called_run && html`<dt>Called run</dt><dd><a href=${runPage(step.called_run)}>${node?.calls} <code>${step.called_run}</code></a></dd>`}
      ${node && html`<${FlowPairs} node=${node} taken=${step.branch} />`}
      ${edge && html`<dt>Failure edge</dt><dd>On ${takes(edge)}, then ${edge.target ? `go to ${edge.target}` : edge.then}</dd>`}
      ${step.effect && html`<${EffectPairs} effect=${step.effect} />`}
      ${step.key && html`<dt>Idempotency key</dt><dd><code>${step.key}</code></dd>`}
      ${node?.action && html`
        <dt>Retry policy</dt>
        <dd><a href=${workflowPage(run.workflow, node.id)}>${policyInBrief(node.action.retry)}</a></dd>`}
    </dl>
    ${step.input !== null && html`<${Value} label=${step.attempts.length > 0 ? "Input sent" : "Input"} value=${step.input} run=${run.id} />`}
    ${(step.output !== null || step.status === "succeeded") && html`<${Value} key=${step.execution} label="Output" value=${step.output} run=${run.id} />`}`;
}

/** All that is on record of one step. @param {{run: Run, path: string, step?: Step, plan: import("../run/load.js").Detail["plan"], loading: boolean}} props */
export function StepPanel({ run, path, step, plan, loading }) {
  const node = plan.get(idOf(path))?.node;
  const loop = path.includes("[") && path.slice(0, path.lastIndexOf("["));
  const around = loop && plan.get(idOf(loop))?.node;
  return html`
    <div>
      <div class="row"><h2 id="step-title" class="step-name" tabindex="-1">${path}</h2>${step && html`<${Status} status=${step.status} />`}</div>
      <p class="facts">
        ${node && html`<span>${summary(node)}</span>`}
        ${step?.started_at && html`<span>${dateTime(step.started_at)}</span><span>${took(step)}</span>`}
        ${loop && html`<span>In one ${around ? turnOf(around) : "item"} of <${StepLink} path=${loop} /></span>`}
      </p>
    </div>
    ${node?.description && html`<p class="text">${node.description}</p>`}
    ${step ? html`<${Recorded} run=${run} step=${step} node=${node} />` : loading ? html`<${Loading} />` : html`
      <${Empty} icon="ring" title=${node ? "Not reached" : "No such step"}>Nothing is on record for this step in this run.<//>`}`;
}
