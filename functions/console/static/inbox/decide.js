import { html, useState } from "../vendor/htm-preact.mjs";
import { post, route } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { Input } from "../parts/fields.js";
import { Icon } from "../parts/icon.js";
import { Problem } from "../parts/states.js";

/** @param {{approval: Approval, onResult?: (text: string) => void}} props `onResult` outlives the approval, which leaves the page */
export function Decide({ approval, onResult }) {
  const [comment, setComment] = useState("");
  const action = useAction();
  /** @param {boolean} approve */
  const decide = (approve) => action.run(async () => {
    const what = `${approval.step} of ${approval.workflow}`;
    try {
      await post(route`/approvals/${approval.id}`, { approve, comment });
      onResult?.(`${approve ? "Approved" : "Rejected"} ${what}.`);
    } catch (error) {
      onResult?.(`Your decision on ${what} was not recorded: ${/** @type {Error} */ (error).message}`);
      throw error;
    }
  });
  // The next approval moves up into this one's place, where the second half of a double click would decide it.
  const once = (/** @type {boolean} */ approve) => (/** @type {MouseEvent} */ click) => click.detail > 1 || decide(approve);
  return html`
    <div class="row decide">
      <${Input} label="Comment (optional)" value=${comment} onChange=${setComment} />
      <div class="row">
        <button class="button" aria-busy=${action.busy} onClick=${once(false)}><${Icon} name="close" />Reject</button>
        <button class="button primary" aria-busy=${action.busy} onClick=${once(true)}><${Icon} name="tick" />Approve</button>
      </div>
    </div>
    <${Problem} error=${action.error} />`;
}
