// The second answer: what the run has changed in the world.
import { html, useState } from "../vendor/htm-preact.mjs";
import { EFFECTS } from "../lib/effects.js";
import { number, plural } from "../lib/format.js";
import { byItem } from "../lib/kinds.js";
import { bodyOf, isWrite, summary } from "../lib/plan.js";
import { Badge } from "../parts/status.js";
import { EntryLink } from "./link.js";

const ROWS_AT_FIRST = 6;
const PER_ITEM = { label: "Per item", tone: "info", icon: "foreach" };
const PER_ROUND = { label: "Per round", tone: "info", icon: "repeat" };
const { held: HELD, in_doubt: DOUBT, in_flight: FLYING, applied: APPLIED, undone: UNDONE, not_applied: REFUSED } = EFFECTS;
const ORDER = [HELD, DOUBT, FLYING, APPLIED, PER_ITEM, PER_ROUND, UNDONE, REFUSED];

/** @param {import("../run/load.js").Entry} entry @returns {import("../lib/effects.js").Look | undefined} */
function effectOf({ step, node }) {
  if (!step.counts) return EFFECTS[step.effect?.state ?? ""];
  if (step.counts.total === 0 || !bodyOf(node).some((inner) => isWrite(inner) || inner.calls)) return undefined;
  return byItem(step) ? PER_ITEM : PER_ROUND;
}

/** What earlier executions did, where the step's status does not tell it. @param {Step} step */
function earlier({ status, attempts, key }) {
  const successes = attempts.filter((attempt) => attempt.ended_at && !attempt.error);
  if (successes.length > 1) return `succeeded ${successes.length} times${key ? "" : ", with no key"}`;
  return successes.length > 0 && status !== "succeeded" && status !== "undone" && `succeeded in execution ${successes[0].execution}`;
}

/** @param {import("../run/load.js").Entry} entry */
function detailOf({ step, node }) {
  if (step.counts) return `${byItem(step) ? `${number(step.counts.succeeded)} of ${number(step.counts.total)} items` : plural(step.counts.succeeded, "round")} done`;
  return [node ? summary(node) : "no longer in the workflow", step.effect?.resolved && "as resolved", earlier(step)].filter(Boolean).join(" · ");
}

/** @param {{detail: import("../run/load.js").Detail}} props */
export function Writes({ detail }) {
  const groups = ORDER.map((effect) => ({ effect, entries: detail.entries.filter((entry) => effectOf(entry) === effect) }))
    .filter(({ entries }) => entries.length > 0);
  const [all, setAll] = useState(false);
  const rows = groups.flatMap(({ effect, entries }) => entries.map((entry) => ({ effect, entry })));
  const loops = groups.filter(({ entries }) => entries[0].step.counts).map(({ effect }) => effect.label.toLowerCase()).join(" and ");
  const counted = groups.filter(({ entries }) => !entries[0].step.counts).map(({ effect, entries }) => `${entries.length} ${effect.label.toLowerCase()}`);
  const headline = counted.length > 0 ? (detail.partial ? "At least " : "") + counted.join(", ") + (loops && `, more ${loops}`) : loops ? `It writes ${loops}` : detail.partial ? "Nothing that is counted here" : "Nothing";
  const [held, doubt] = [HELD, DOUBT].map((wanted) => groups.some(({ effect }) => effect === wanted));
  return html`
    <section class="card answer ${held || doubt ? "warn" : "plain"}" id="writes">
      <h2>What was written</h2>
      <p class="lead">${headline}</p>
      ${groups.length === 0 ? !detail.partial && html`<p class="muted">No step that writes has been sent.</p>` : html`
        <ul class="written">
          ${rows.slice(0, all ? undefined : ROWS_AT_FIRST).map(({ effect, entry }) => html`
            <li key=${entry.path}>
              <${Badge} ...${effect}>${effect.label}<//><span><${EntryLink} entry=${entry} /> <small class="muted">${detailOf(entry)}</small></span>
            </li>`)}
        </ul>`}
      ${rows.length > ROWS_AT_FIRST && html`
        <button class="link unfold" aria-expanded=${all} onClick=${() => setAll(!all)}>${all ? "Show fewer" : `Show ${number(rows.length - ROWS_AT_FIRST)} more`}</button>`}
      ${held && html`<p class="muted">A held write may have taken effect, and is not sent again until someone decides.</p>`}
      ${doubt && html`<p class="muted">A write in doubt was sent, and may have taken effect although it did not succeed.</p>`}
      ${detail.partial && html`<p class="muted">Not every item or called run is counted here. Open their steps to see the rest.</p>`}
    </section>`;
}
