import { html, useState } from "../vendor/htm-preact.mjs";
import { Graph } from "../graph/graph.js";
import { revealPanel } from "../inspector/link.js";
import { ApiError, get, route, withQuery } from "../lib/api.js";
import { duration, number, plural, shortVersion } from "../lib/format.js";
import { useResource, useTitle } from "../lib/hooks.js";
import { chooses, kindOf, loadKinds } from "../lib/kinds.js";
import { bare, indexSteps, summary } from "../lib/plan.js";
import { param, setParams, workflowPage } from "../lib/router.js";
import { Icon } from "../parts/icon.js";
import { PauseButton } from "../parts/pause.js";
import { loaded, Missing } from "../parts/states.js";
import { Status } from "../parts/status.js";
import { Json } from "../parts/value.js";
import { ErrorHandler } from "./handler.js";
import { RetryPolicy } from "./policy.js";
import { ReloadErrors } from "./reload.js";
import { StartDialog } from "./start.js";
import { Triggers } from "./triggers.js";

/** @param {Action["idempotency"]} idempotency */
function protection({ mode, header, window_seconds: window, check }) {
  if (mode === "safe") return "Safe to repeat";
  if (mode === "none") return `No key: an attempt in doubt ${check ? "is settled by its check" : "stops the step until someone resolves it"}`;
  if (mode === "by_method") return "The mode follows the method that is really sent";
  if (mode === "careful") return `Careful: each attempt carries the same ${header}, but the service is not trusted to honour it, so a doubt can hold the step`;
  return `Each attempt carries the same ${header}, trusted for ${duration(window * 1000)}`;
}

/** @param {Concurrency} concurrency */
const turns = ({ key, limit, overflow }) => html`
  ${plural(limit, "run")} at a time${key !== null && html` for each <code>${bare(key)}</code>`}; the others are ${overflow === "skip" ? "skipped" : "queued"}`;

/** @param {{workflow: Workflow, node: StepNode}} props */
function Definition({ workflow, node }) {
  const { action, foreach, repeat } = node;
  return html`
    <div><h2 id="step-title" tabindex="-1" class="step-name">${node.id}</h2><p class="facts"><span>${summary(node)}</span></p></div>
    ${node.description && html`<p class="text">${node.description}</p>`}
    ${action && html`<${RetryPolicy} workflow=${workflow} id=${node.id} action=${action} />`}
    <dl class="pairs">
      <dt>Kind</dt><dd><code>${node.kind}</code>: ${kindOf(node)?.description}</dd>
      ${node.if !== null && html`<dt>Runs if</dt><dd><code>${bare(node.if)}</code></dd>`}
      ${action?.service && html`<dt>Service</dt><dd><a href="/services">${action.service}</a></dd>`}
      ${action && html`<dt>Idempotency</dt><dd>${protection(action.idempotency)}</dd>`}
      ${action?.idempotency.key != null && html`<dt>Once for each</dt><dd><code>${bare(action.idempotency.key)}</code></dd>`}
      ${action?.undoes && html`<dt>Undoes</dt><dd><code>${action.undoes}</code></dd>`}
      ${foreach && html`<dt>Items</dt><dd>${foreach.concurrency} at a time; policy <code>${foreach.policy}</code></dd>`}
      ${repeat && html`
        <dt>Until</dt><dd><code>${bare(repeat.until)}</code></dd>
        <dt>Rounds</dt><dd>At most ${number(repeat.max)}${repeat.every_seconds > 0 && `, ${duration(repeat.every_seconds * 1000)} apart`}</dd>`}
      ${node.await && html`<dt>Waits for</dt><dd>At most ${duration(node.await.timeout_seconds * 1000)}</dd>`}
      ${node.gate_timeout_seconds && html`<dt>Open for</dt><dd>${duration(node.gate_timeout_seconds * 1000)}</dd>`}
      ${node.calls && html`<dt>Calls</dt><dd><a href=${workflowPage(node.calls)}>${node.calls}</a></dd>`}
      ${chooses(node) && node.branches.map((branch, at) => html`<dt>Case ${at + 1}</dt><dd><code>${branch.if === null ? "otherwise" : bare(branch.if)}</code></dd>`)}
    </dl>
    ${node.settings !== null && html`<${Json} label="Settings" value=${node.settings} />`}`;
}

/** @param {string} step */
function select(step) {
  setParams({ step });
  revealPanel();
}

/** @param {{workflow: Workflow}} props */
function Shown({ workflow }) {
  const [starting, setStarting] = useState(false);
  const plan = indexSteps(workflow.steps);
  const node = (plan.get(param("step")) ?? [...plan.values()].find((placed) => placed.node.action))?.node ?? workflow.steps[0];
  return html`
    <div class="heading">
      <div>
        <div class="row"><h1>${workflow.name}</h1>${workflow.paused && html`<${Status} status="paused" />`}</div>
        <p class="facts">
          ${workflow.description && html`<span class="text">${workflow.description}</span>`}
          <span>${plural(plan.size, "step")}</span><span>Version <code>${shortVersion(workflow.version)}</code></span>
          ${workflow.timeout_seconds && html`<span>Times out after ${duration(workflow.timeout_seconds * 1000)}</span>`}
          ${workflow.concurrency && html`<span>${turns(workflow.concurrency)}</span>`}
        </p>
      </div>
      <div class="row">
        <${PauseButton} kind="workflow" name=${workflow.name} verb=${workflow.paused ? "resume" : "pause"} />
        <a class="button" href=${withQuery("/", { workflow: workflow.name })}>See its runs</a>
        <button class="button primary" onClick=${() => setStarting(true)}><${Icon} name="play" />Start a run</button>
      </div>
    </div>
    <${ReloadErrors} />
    <div class="halves"><${Triggers} workflow=${workflow} /><${ErrorHandler} workflow=${workflow} /></div>
    <div class="split">
      <section class="card graph-card" aria-label="Workflow graph">
        <${Graph} steps=${workflow.steps} selected=${node.id} onSelect=${select} />
      </section>
      <section class="card panel" id="step" aria-labelledby="step-title"><${Definition} key=${node.id} workflow=${workflow} node=${node} /></section>
    </div>
    ${starting && html`<${StartDialog} workflow=${workflow} onClose=${() => setStarting(false)} />`}`;
}

/** @param {{name: string}} props */
export function WorkflowPage({ name }) {
  useTitle(name);
  /** @type {import("../lib/hooks.js").Resource<Workflow>} */
  const workflow = useResource(() => loadKinds().then(() => get(route`/workflows/${name}`)), name, () => 3000);
  if (workflow.error instanceof ApiError && workflow.error.code === "not_found") {
    return html`<${Missing} title="No such workflow">The project has no workflow <code>${name}</code> now.<//>`;
  }
  return loaded(workflow, (found) => html`<${Shown} workflow=${found} />`);
}
