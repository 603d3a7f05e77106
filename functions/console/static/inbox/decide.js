import { html, useState } from "../vendor/htm-preact.mjs";
import { ApiError, get, post, route } from "../lib/api.js";
import { where } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { Input } from "../parts/fields.js";
import { Icon } from "../parts/icon.js";
import { tell } from "../parts/notice.js";

/** @param {Approval} approval */
const named = (approval) => `“${approval.prompt}” (${where(approval)})`;

/** How a gate stands, for when the answer to a decision has been lost. @param {Approval} approval */
async function standing({ id, run, step: path }) {
  /** @type {Step | null} */
  const step = await /** @type {Promise<Step>} */ (get(route`/runs/${run}/steps/${path}`)).catch(() => null);
  if (!step) return "Your decision may have been recorded. Sending it again is safe, since a gate takes only one.";
  if (step.approval === id) return "The gate is still open. Sending your decision again is safe.";
  if (step.status === "succeeded") return "The gate is now approved.";
  return step.error?.category === "rejected" ? "The gate is now rejected." : "The gate is now closed.";
}

/** Sends a decision, and tells what came of it. @param {Approval} approval @param {boolean} approve @param {string} comment */
async function send(approval, approve, comment) {
  try {
    await post(route`/approvals/${approval.id}`, { approve, comment });
    tell(`${approve ? "Approved" : "Rejected"} ${named(approval)}.`);
  } catch (error) {
    // Even a refusal does not say whose decision closed the gate: a browser may have sent this one twice.
    if (error instanceof ApiError && error.refused) tell(`${named(approval)}: ${error.message}.`, "bad");
    else tell(`No answer came for ${named(approval)}. ${await standing(approval)}`, "warn");
  }
}

/** @param {{approval: Approval}} props */
export function Decide({ approval }) {
  const [comment, setComment] = useState("");
  const action = useAction();
  // In a run's page the next gate takes this one's place, where the second half of a double click would decide it.
  const once = (/** @type {boolean} */ approve) => (/** @type {MouseEvent} */ click) => click.detail > 1 || action.run(() => send(approval, approve, comment));
  return html`
    <div class="row decide">
      <${Input} label="Comment (optional)" value=${comment} onChange=${setComment} />
      <div class="row">
        <button class="button" aria-busy=${action.busy} onClick=${once(false)}><${Icon} name="close" />Reject</button>
        <button class="button primary" aria-busy=${action.busy} onClick=${once(true)}><${Icon} name="tick" />Approve</button>
      </div>
    </div>`;
}
