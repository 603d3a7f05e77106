// What an open run needs before it can go on: an approval, a service, an event or its turn.
import { html } from "../vendor/htm-preact.mjs";
import { Decide } from "../inbox/decide.js";
import { get, list, route } from "../lib/api.js";
import { plural, where } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { fieldOf } from "../lib/json.js";
import { workflowPage } from "../lib/router.js";
import { Message } from "../parts/message.js";
import { loaded } from "../parts/states.js";
import { Steady } from "../parts/steady.js";
import { Ago } from "../parts/time.js";

const MOST_SERVICES = 1000;
const MOST_CAUSES = 3;
const EVERY_MS = 2000;

/** The oldest open gate of a run. The next one does not take its place under the pointer. @param {{run: string}} props */
function OpenApproval({ run }) {
  /** @type {import("../lib/hooks.js").Resource<Page<Approval>>} */
  const approvals = useResource(() => list("/approvals", { run }, 1), run, () => EVERY_MS);
  /** @param {import("../parts/steady.js").Row<Approval>[]} rows */
  const show = (rows) => rows.map(({ key, item: approval, gone }) => html`
    <div class="stack ${gone ? "gone" : ""}" key=${key}>
      <p class="lead text">${approval.prompt}</p>
      <p class="facts">
        <span>${where(approval)}</span><span>Expires <${Ago} time=${approval.expires_at} /></span>
        ${approval.approvers.length > 0 && html`<span>For ${approval.approvers.join(", ")}</span>`}
      </p>
      <div class="overlaid">
        <div class="actions"><${Decide} approval=${approval} /></div>
        ${gone && html`<p class="muted">No longer open</p>`}
      </div>
    </div>`);
  return html`
    ${loaded(approvals, ({ items }) => html`<${Steady} items=${items} keyOf=${(/** @type {Approval} */ { id }) => id} show=${show} />`)}
    <p class="muted"><a href="/approvals">See all open approvals</a></p>`;
}

/** @type {Record<string, string>} What becomes of a parked step, by the state of its service. */
const OUTLOOKS = {
  down: "Steps go on by themselves once it answers again.",
  paused: "Steps go on once someone resumes it.",
  up: "Steps go on in their turn, at the pace that the service allows.",
};

/** @param {{name: string}} props */
function ParkedAt({ name }) {
  /** @type {import("../lib/hooks.js").Resource<Page<Service>>} */
  const services = useResource(() => list("/services", {}, MOST_SERVICES), name, () => EVERY_MS);
  return loaded(services, ({ items }) => items.filter((service) => service.name === name).map(({ state, since, waiting, error }) => html`
    <p class="lead">The service ${name} is ${state}</p>
    <p class="facts">${since && html`<span>Since <${Ago} time=${since} /></span>`}<span>${plural(waiting, "step")} parked</span></p>
    ${error && html`<${Message} text=${error.message} />`}
    <p class="muted">${OUTLOOKS[state]} Waiting spends no attempt. <a href="/services">See the services</a></p>`));
}

/** @param {{name: string, step: Step}} props */
function AwaitedEvent({ name, step }) {
  const key = fieldOf(step.input, "key");
  return html`
    <p class="lead">The event ${name}</p>
    <p class="facts">
      ${key !== undefined && html`<span>With the key <code>${typeof key === "string" ? key : JSON.stringify(key)}</code></span>`}
      ${step.wake_at && html`<span>Times out <${Ago} time=${step.wake_at} /></span>`}
    </p>
    <p class="muted">It comes from an <code>emit</code> step, from <code>reprise emit</code> or through the API.</p>`;
}

/** @param {{run: Run}} props */
function Turn({ run }) {
  /** @type {import("../lib/hooks.js").Resource<Workflow>} */
  const workflow = useResource(() => get(route`/workflows/${run.workflow}`), run.workflow, () => EVERY_MS);
  const link = html`<a href=${workflowPage(run.workflow)}>${run.workflow}</a>`;
  return loaded(workflow, ({ paused, concurrency }) => html`
    <p class="lead">${paused ? "Its workflow to be resumed" : "Its turn"}</p>
    ${paused && html`<p>${link} is paused, so its new runs queue.</p>`}
    ${concurrency && html`<p>${link} has at most ${plural(concurrency.limit, "run")} under way at a time${concurrency.key !== null && " for each key"}.</p>`}`);
}

/** @param {{run: Run, detail: import("../run/load.js").Detail}} props */
export function Needs({ run, detail }) {
  const atGate = detail.entries.find(({ step }) => step.approval)?.run;
  /** @type {Map<string, View>} Many steps may wait for one thing. */
  const causes = new Map();
  if (run.status === "queued") causes.set("turn", html`<${Turn} run=${run} />`);
  if (atGate) causes.set("gate", html`<${OpenApproval} run=${atGate} />`);
  for (const { step } of detail.entries) {
    const { kind, name } = step.waiting_for ?? {};
    if (kind === "service") causes.set(`service ${name}`, html`<${ParkedAt} name=${name} />`);
    if (kind === "event") causes.set(`event ${step.path}`, html`<${AwaitedEvent} name=${name} step=${step} />`);
  }
  return causes.size > 0 && html`
    <section class="card answer accent" id="next">
      <h2>${atGate ? "What it needs from you" : "What it waits for"}</h2>
      ${[...causes].slice(0, MOST_CAUSES).map(([key, cause]) => html`<div class="stack waited" key=${key}>${cause}</div>`)}
      ${causes.size > MOST_CAUSES && html`<p class="muted">It waits for more than these.</p>`}
    </section>`;
}
