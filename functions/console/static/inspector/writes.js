// The second answer: what the run has changed in the world.
import { html } from "../vendor/htm-preact.mjs";
import { number } from "../lib/format.js";
import { bodyOf, isRead, isWrite, methodOf, summary } from "../lib/plan.js";
import { Badge } from "../parts/status.js";
import { EntryLink } from "./link.js";
import { hasSucceeded, isInDoubt, lastSentSucceeded } from "./load.js";

/** @typedef {{label: string, tone: string, icon: string}} Effect */

const DOUBT = { label: "In doubt", tone: "warn", icon: "question" };
const FLYING = { label: "In flight", tone: "info", icon: "spinner" };
const APPLIED = { label: "Applied", tone: "good", icon: "check" };
const PER_ITEM = { label: "Per item", tone: "info", icon: "foreach" };
const UNDONE = { label: "Undone", tone: "plain", icon: "undo" };
const REFUSED = { label: "Not applied", tone: "plain", icon: "stop" };
/** What matters most comes first. */
const EFFECTS = [DOUBT, FLYING, APPLIED, PER_ITEM, UNDONE, REFUSED];

/** For a step that the definition no longer has, so that its mode is not known. @param {Step} step */
const mayBeKeyless = ({ kind, input }) => ["email", "lambda", "uses"].includes(kind) || (kind === "http" && !isRead(methodOf(input)));

/** @param {import("./load.js").Entry} entry @returns {Effect | undefined} */
function effectOf({ step, node }) {
  if (step.counts) return step.counts.total > 0 && bodyOf(node).some((inner) => isWrite(inner) || inner.calls) ? PER_ITEM : undefined;
  if (!(node ? isWrite(node, step) : step.key || step.status === "unknown" || mayBeKeyless(step))) return undefined;
  if (step.status === "succeeded") return APPLIED;
  if (step.status === "undone") return UNDONE;
  if (step.attempts.at(-1)?.ended_at === null && !step.attempts.some((attempt) => attempt.error?.in_doubt)) return FLYING;
  if (isInDoubt(step)) return DOUBT;
  if (lastSentSucceeded(step)) return APPLIED;
  if (step.status === "skipped") return undefined;
  return step.status === "running" && !step.retry_at ? FLYING : REFUSED;
}

/** What earlier executions did, where the step's status does not tell it. @param {Step} step */
function earlier({ status, attempts, key }) {
  const successes = attempts.filter(hasSucceeded);
  if (successes.length > 1) return `succeeded ${successes.length} times${key ? "" : ", with no key"}`;
  return successes.length > 0 && status !== "succeeded" && status !== "undone" && `succeeded in execution ${successes[0].execution}`;
}

/** @param {import("./load.js").Entry} entry */
function detailOf({ step, node }) {
  if (step.counts) return `${number(step.counts.succeeded)} of ${number(step.counts.total)} items done`;
  return [node ? summary(node) : "no longer in the workflow", earlier(step)].filter(Boolean).join(" · ");
}

/** @param {{detail: import("./load.js").Detail}} props */
export function Writes({ detail }) {
  const groups = EFFECTS.map((effect) => ({ effect, entries: detail.entries.filter((entry) => effectOf(entry) === effect) }))
    .filter(({ entries }) => entries.length > 0);
  const counted = groups.filter(({ effect }) => effect !== PER_ITEM).map(({ effect, entries }) => `${entries.length} ${effect.label.toLowerCase()}`);
  const perItem = groups.some(({ effect }) => effect === PER_ITEM);
  const headline = counted.length > 0 ? counted.join(", ") + (perItem ? ", more per item" : "") : perItem ? "Each item writes" : detail.partial ? "Nothing that is counted here" : "Nothing";
  const doubt = groups[0]?.effect === DOUBT;
  return html`
    <section class="card answer ${doubt ? "warn" : "plain"}" id="writes">
      <h2>What was written</h2>
      <p class="lead">${headline}</p>
      ${groups.length === 0 ? !detail.partial && html`<p class="muted">No step that writes has been sent.</p>` : html`
        <ul class="writes">
          ${groups.flatMap(({ effect, entries }) => entries.map((entry) => html`
            <li key=${entry.path}>
              <${Badge} ...${effect}>${effect.label}<//><span><${EntryLink} entry=${entry} /> <small class="muted">${detailOf(entry)}</small></span>
            </li>`))}
        </ul>`}
      ${doubt && html`<p class="muted">A write in doubt was sent, and may have taken effect although it did not succeed.</p>`}
      ${detail.partial && html`<p class="muted">Not every item or called run is counted here. Open their steps to see the rest.</p>`}
    </section>`;
}
