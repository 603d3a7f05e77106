// The second answer: what the run has changed in the world.
import { html } from "../vendor/htm-preact.mjs";
import { EFFECTS } from "../lib/effects.js";
import { number } from "../lib/format.js";
import { bodyOf, isWrite, summary } from "../lib/plan.js";
import { Badge } from "../parts/status.js";
import { EntryLink } from "./link.js";
const PER_ITEM = { label: "Per item", tone: "info", icon: "foreach" };
const { held: HELD, in_doubt: DOUBT, in_flight: FLYING, applied: APPLIED, undone: UNDONE, not_applied: REFUSED } = EFFECTS;
const ORDER = [HELD, DOUBT, FLYING, APPLIED, PER_ITEM, UNDONE, REFUSED];

/** @param {import("../run/load.js").Entry} entry @returns {import("../lib/effects.js").Look | undefined} */
function effectOf({ step, node }) {
  if (step.counts) return step.counts.total > 0 && bodyOf(node).some((inner) => isWrite(inner) || inner.calls) ? PER_ITEM : undefined;
  return EFFECTS[step.effect?.state ?? ""];
}

/** What earlier executions did, where the step's status does not tell it. @param {Step} step */
function earlier({ status, attempts, key }) {
  const successes = attempts.filter((attempt) => attempt.ended_at && !attempt.error);
  if (successes.length > 1) return `succeeded ${successes.length} times${key ? "" : ", with no key"}`;
  return successes.length > 0 && status !== "succeeded" && status !== "undone" && `succeeded in execution ${successes[0].execution}`;
}

/** @param {import("../run/load.js").Entry} entry */
function detailOf({ step, node }) {
  if (step.counts) return `${number(step.counts.succeeded)} of ${number(step.counts.total)} items done`;
  return [node ? summary(node) : "no longer in the workflow", step.effect?.resolved && "as resolved", earlier(step)].filter(Boolean).join(" · ");
}

/** @param {{detail: import("../run/load.js").Detail}} props */
export function Writes({ detail }) {
  const groups = ORDER.map((effect) => ({ effect, entries: detail.entries.filter((entry) => effectOf(entry) === effect) }))
    .filter(({ entries }) => entries.length > 0);
  const counted = groups.filter(({ effect }) => effect !== PER_ITEM).map(({ effect, entries }) => `${entries.length} ${effect.label.toLowerCase()}`);
  const perItem = groups.some(({ effect }) => effect === PER_ITEM);
  const headline = counted.length > 0 ? counted.join(", ") + (perItem ? ", more per item" : "") : perItem ? "Each item writes" : detail.partial ? "Nothing that is counted here" : "Nothing";
  const [held, doubt] = [HELD, DOUBT].map((wanted) => groups.some(({ effect }) => effect === wanted));
  return html`
    <section class="card answer ${held || doubt ? "warn" : "plain"}" id="writes">
      <h2>What was written</h2>
      <p class="lead">${headline}</p>
      ${groups.length === 0 ? !detail.partial && html`<p class="muted">No step that writes has been sent.</p>` : html`
        <ul class="writes">
          ${groups.flatMap(({ effect, entries }) => entries.map((entry) => html`
            <li key=${entry.path}>
              <${Badge} ...${effect}>${effect.label}<//><span><${EntryLink} entry=${entry} /> <small class="muted">${detailOf(entry)}</small></span>
            </li>`))}
        </ul>`}
      ${held && html`<p class="muted">A held write may have taken effect, and is not sent again until someone decides.</p>`}
      ${doubt && html`<p class="muted">A write in doubt was sent, and may have taken effect although it did not succeed.</p>`}
      ${detail.partial && html`<p class="muted">Not every item or called run is counted here. Open their steps to see the rest.</p>`}
    </section>`;
}
