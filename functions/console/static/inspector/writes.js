// The second answer: what the run has changed in the world.
import { html } from "../vendor/htm-preact.mjs";
import { number } from "../lib/format.js";
import { indexSteps, isWrite, summary } from "../lib/plan.js";
import { Badge } from "../parts/status.js";
import { EntryLink } from "./link.js";
import { isInDoubt } from "./load.js";

/** @typedef {{label: string, tone: string, icon: string}} Effect */

const DOUBT = { label: "In doubt", tone: "warn", icon: "question" };
const FLYING = { label: "In flight", tone: "info", icon: "spinner" };
const APPLIED = { label: "Applied", tone: "good", icon: "check" };
const PER_ITEM = { label: "Per item", tone: "info", icon: "foreach" };
const UNDONE = { label: "Undone", tone: "plain", icon: "undo" };
const REFUSED = { label: "Not applied", tone: "plain", icon: "stop" };
/** What matters most comes first. */
const EFFECTS = [DOUBT, FLYING, APPLIED, PER_ITEM, UNDONE, REFUSED];

/** @param {import("./load.js").Entry} entry @returns {Effect | undefined} */
function effectOf({ step, node }) {
  if (step.counts) {
    const inside = [...indexSteps(node?.branches[0]?.steps ?? []).values()];
    return step.counts.total > 0 && inside.some((placed) => isWrite(placed.node) || placed.node.calls) ? PER_ITEM : undefined;
  }
  // A step that the definition no longer has is taken for a write if it was sent with a key.
  if (step.status === "skipped" || !(node ? isWrite(node, step) : step.key || step.status === "unknown")) return undefined;
  if (step.status === "succeeded") return APPLIED;
  if (step.status === "undone") return UNDONE;
  if (isInDoubt(step)) return DOUBT;
  return step.status === "running" && !step.retry_at ? FLYING : REFUSED;
}

/** @param {import("./load.js").Entry} entry */
function detailOf({ step, node }) {
  return step.counts ? `${number(step.counts.succeeded)} of ${number(step.counts.total)} items done` : node && summary(node);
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
