// The first of the Inspector's three answers: what broke, or how the run stands.
import { html } from "../vendor/htm-preact.mjs";
import { advice } from "../lib/advice.js";
import { number, plural } from "../lib/format.js";
import { runPage } from "../lib/router.js";
import { Badge, Cause, isOpen, lookOf } from "../parts/status.js";
import { Ago } from "../parts/time.js";
import { EntryLink, StepLink } from "./link.js";

/** @typedef {{run: Run, detail: import("./load.js").Detail}} Props */

/** @param {Props & {error: Failure}} props */
function Broke({ run, detail, error }) {
  const last = run.executions[run.executions.length - 1];
  const tries = detail.records.get(error.step ?? "")?.attempts.filter((attempt) => attempt.execution === last.number).length ?? 0;
  const { label, tone, icon, text } = advice(error);
  return html`
    <p class="lead">
      ${error.step ? html`<${StepLink} path=${error.step} />` : "The run"} ${error.category === "unknown_outcome" ? "has no known outcome" : "failed"}
      ${tries > 1 && ` after ${tries} attempts`}
    </p>
    <p class="row"><${Cause} failure=${error} /><${Badge} tone=${tone} icon=${icon}>${label}<//></p>
    <p class="message clamped">${error.message}</p>
    <p class="muted">${text} ${last.handler_run && html`<a href=${runPage(last.handler_run)}>See the error handler's run</a>`}</p>`;
}

/** @param {{step: Step}} props */
export function Doing({ step }) {
  if (step.retry_at) return html`tries again <${Ago} time=${step.retry_at} />`;
  if (step.kind === "gate") return "waits for an approval";
  if (step.wake_at) return html`ends <${Ago} time=${step.wake_at} />`;
  return step.counts ? `has done ${number(step.counts.succeeded + step.counts.failed)} of ${plural(step.counts.total, "item")}` : "is running";
}

/** @param {Props} props */
function Now({ detail }) {
  const open = detail.entries.filter(({ step }) => isOpen(step) && step.kind !== "switch" && step.kind !== "parallel");
  if (open.length === 0) return html`<p class="lead">Moving to the next step</p>`;
  return open.slice(0, 4).map((entry) => html`<p class="lead" key=${entry.path}><${EntryLink} entry=${entry} /> <${Doing} step=${entry.step} /></p>`);
}

/** @param {Props} props */
function Ended({ run, detail }) {
  const by = run.executions.at(-1)?.cancelled_by;
  if (run.status === "cancelled") return html`<p class="lead">Cancelled${by && ` by ${by}`}</p><p class="muted">No step has started since, and nothing was undone.</p>`;
  const handled = detail.entries.filter(({ path, step }) => !path.includes("[") && (step.absorbed || step.counts?.failed));
  const replays = run.executions.length - 1;
  return html`
    <p class="lead">Succeeded${replays > 0 && ` after ${plural(replays, "replay")}`}${handled.length > 0 && ", but not in every part"}</p>
    ${handled.length === 0 && html`<p class="muted">No failure is outstanding.</p>`}
    ${handled.map((entry) => html`
      <p key=${entry.path}>
        <${EntryLink} entry=${entry} /> ${entry.step.counts?.failed ? `has ${plural(entry.step.counts.failed, "failed item")}.` : "failed, and its failure edge carried on."}
      </p>`)}`;
}

/** @param {Props} props */
export function Outcome({ run, detail }) {
  const error = run.status === "failed" && run.error;
  const Body = error ? Broke : isOpen(run) ? Now : Ended;
  return html`
    <section class="card answer ${lookOf(run.status).tone}" id="outcome">
      <h2>${error ? "What broke" : isOpen(run) ? "What is happening" : "How it ended"}</h2>
      <${Body} run=${run} detail=${detail} error=${error} />
    </section>`;
}
