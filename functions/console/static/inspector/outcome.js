// The first of the Inspector's three answers: what broke, or how the run stands.
import { html } from "../vendor/htm-preact.mjs";
import { advice, RUN_TIMEOUT } from "../lib/advice.js";
import { plural } from "../lib/format.js";
import { idOf, indexSteps } from "../lib/plan.js";
import { runPage } from "../lib/router.js";
import { Message } from "../parts/message.js";
import { Badge, Cause, isOpen, lookOf } from "../parts/status.js";
import { Doing } from "./doing.js";
import { EntryLink, StepLink } from "./link.js";
import { showLetters } from "./record.js";

/** @typedef {{run: Run, detail: import("../run/load.js").Detail, letters?: Page<DeadLetter>}} Props */

const MOST_NAMED = 4;

/** The failed step whose failure path holds the one at `path`. @param {import("../run/load.js").Detail} detail @param {string} path */
function ownerOf({ entries }, path) {
  return entries.findLast(({ path: other, step, node }) => other === step.path && step.edge !== null
    && path.startsWith(other.slice(0, -step.id.length)) && indexSteps(node?.on_failure[step.edge]?.steps ?? []).has(idOf(path)))?.step;
}

/** The step that failed in the run that a call started, however deep. @param {import("../run/load.js").Detail} detail @param {string | null} call
 * @returns {import("../run/load.js").Entry | undefined} */
function failedInCall(detail, call) {
  const failed = detail.entries.find(({ path }) => path === call)?.called?.error?.step;
  const inner = failed ? detail.entries.find(({ path }) => path === `${call}/${failed}`) : undefined;
  return inner && (failedInCall(detail, inner.path) ?? inner);
}

/** @param {{letters?: Page<DeadLetter>}} props */
function OpenLetters({ letters }) {
  const count = letters?.items.length ?? 0;
  return count > 0 && html`<p><button class="link step-name" onClick=${showLetters}>${letters?.next && "Over "}${plural(count, "open dead letter")}</button></p>`;
}

/** @param {Props & {error: Failure}} props */
function Broke({ run, detail, error }) {
  const last = run.executions[run.executions.length - 1];
  const tries = detail.records.get(error.step ?? "")?.attempts.filter((attempt) => attempt.execution === last.number).length ?? 0;
  const { label, tone, icon, text } = last.timed_out ? RUN_TIMEOUT : advice(error);
  const link = error.step && html`<${StepLink} path=${error.step} />`;
  const inner = failedInCall(detail, error.step);
  const owner = ownerOf(detail, error.step ?? "");
  return html`
    <p class="lead">
      ${last.timed_out ? html`The run timed out${link && html` at ${link}`}`
        : html`${link || "The run"} ${error.category === "unknown_outcome" ? "has no known outcome" : "failed"}${tries > 1 && ` after ${tries} attempts`}`}
    </p>
    <p class="row"><${Cause} failure=${error} /><${Badge} tone=${tone} icon=${icon}>${label}<//></p>
    <${Message} text=${error.message} />
    ${owner?.error && html`<p>It is on the failure path of <${StepLink} path=${owner.path} />, which failed as <${Cause} failure=${owner.error} /></p>`}
    ${inner && html`<p>In the called run: <${EntryLink} entry=${inner} /></p>`}
    <p class="muted">${text} ${last.handler_run && html`<a href=${runPage(last.handler_run)}>See the error handler's run</a>`}</p>
    ${run.dismissed_by && html`<p>Dismissed by ${run.dismissed_by}, so it is in no incident.</p>`}`;
}

/** The API counts no further. */
const MOST_AHEAD = 1000;

/** @param {Props} props */
function Queued({ run: { ahead } }) {
  const place = ahead ? `behind ${ahead >= MOST_AHEAD ? "at least " : ""}${plural(ahead, "other")}` : "and next in line";
  return html`<p class="lead">Queued${ahead !== null && `, ${place}`}</p><p class="muted">Runs start in the order in which they were accepted. Time in the queue does not count toward its timeout.</p>`;
}

function Skipped() {
  return html`<p class="lead">Skipped</p><p class="muted">Its workflow was at its limit of runs at a time, and has <code>overflow: skip</code>. No step ran.</p>`;
}

/** @param {Props} props */
function Cancelled({ run }) {
  const by = run.executions.at(-1)?.cancelled_by;
  return html`<p class="lead">Cancelled${by && ` by ${by}`}</p><p class="muted">No step has started since. Each write stands as it did then.</p>`;
}

/** @param {Props} props */
function Now({ detail }) {
  const open = detail.entries.filter(({ step, node }) => isOpen(step) && (step.counts || !node?.branches.length));
  if (open.length === 0) return html`<p class="lead">Moving to the next step</p>`;
  return open.slice(0, MOST_NAMED).map((entry) => html`<p class="lead" key=${entry.path}><${EntryLink} entry=${entry} /> <${Doing} step=${entry.step} /></p>`);
}

/** @param {Props} props */
function Succeeded({ run, detail, letters }) {
  const handled = detail.entries.filter(({ step }) => step.absorbed || step.counts?.failed);
  const flawed = handled.length > 0 || detail.unfinished;
  const replays = run.executions.length - 1;
  return html`
    <p class="lead">Succeeded${replays > 0 && ` after ${plural(replays, "replay")}`}${flawed && ", but not in every part"}</p>
    ${!flawed && !detail.partial && letters?.items.length === 0 && html`<p class="muted">No failure is outstanding.</p>`}
    ${flawed && handled.length === 0 && html`<p>Some items failed further in. The preview of a replay names them.</p>`}
    ${handled.slice(0, MOST_NAMED).map((entry) => html`
      <p key=${entry.path}>
        <${EntryLink} entry=${entry} /> ${entry.step.counts?.failed ? `has ${plural(entry.step.counts.failed, "failed item")}.` : "failed, and its failure edge carried on."}
      </p>`)}
    ${handled.length > MOST_NAMED && html`<p class="muted">There are more.</p>`}`;
}

/** @type {Record<string, (props: Props) => View>} */
const BODIES = { queued: Queued, skipped: Skipped, cancelled: Cancelled, succeeded: Succeeded };

/** @param {Props} props */
export function Outcome({ run, detail, letters }) {
  const error = run.status === "failed" && run.error;
  const Body = error ? Broke : BODIES[run.status] ?? Now;
  return html`
    <section class="card answer ${lookOf(run.status).tone}" id="outcome">
      <h2>${error ? "What broke" : isOpen(run) ? "What is happening" : "How it ended"}</h2>
      <${Body} run=${run} detail=${detail} error=${error} letters=${letters} />
      <${OpenLetters} letters=${letters} />
    </section>`;
}
