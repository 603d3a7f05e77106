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
  return html`
    <div class="row decide" aria-busy=${action.busy}>
      <${Input} label="Comment (optional)" value=${comment} onChange=${setComment} />
      <button class="button" onClick=${() => decide(false)}><${Icon} name="close" />Reject</button>
      <button class="button primary" onClick=${() => decide(true)}><${Icon} name="tick" />Approve</button>
    </div>
    <${Problem} error=${action.error} />`;
}
