// Editing the input of a run or of a step.
import { html } from "../vendor/htm-preact.mjs";
import { loadRef } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { isRef, pretty } from "../lib/json.js";
import { Check, JsonField } from "../parts/fields.js";
import { Problem } from "../parts/states.js";
import { PENDING } from "./request.js";

/** @typedef {import("./request.js").Draft} Draft */
/** @typedef {{draft?: Draft, onChange: (draft?: Draft) => void}} Editing */

/** @param {Editing & {draft: Draft, what: string}} props */
function DraftField({ what, draft, onChange }) {
  return html`<${JsonField} label="JSON of ${what}" value=${draft.text} onChange=${(/** @type {string} */ text) => onChange({ ...draft, text })} />`;
}

/** @param {Editing & {run: Run}} props */
export function RunInputEditor({ run, draft, onChange }) {
  const action = useAction();
  async function open() {
    const original = isRef(run.input) ? await loadRef(run.input) : run.input;
    onChange({ original, text: pretty(original) });
  }
  return html`
    <div class="stack">
      <${Check} checked=${Boolean(draft) || action.busy} onChange=${(/** @type {boolean} */ on) => (on ? action.run(open) : onChange(undefined))}>Edit the run's input<//>
      <${Problem} error=${action.error} />
      ${draft && html`<${DraftField} what="the run's input" draft=${draft} onChange=${onChange} />`}
    </div>`;
}

/**
 * It opens empty, and the dialog fills it with the input that the preview says the step would get.
 * @param {Editing & {path: string, next?: NextInput, previewed: boolean}} props `previewed` is set once the preview has been asked for it
 */
export function StepInputEditor({ path, draft, next, previewed, onChange }) {
  const filled = draft?.original !== undefined;
  return html`
    <div class="stack">
      <${Check} checked=${Boolean(draft)} onChange=${(/** @type {boolean} */ on) => onChange(on ? { original: undefined, text: "" } : undefined)}>
        Edit the input of ${path}
      <//>
      ${filled && html`<${DraftField} what="the input of ${path}" draft=${draft} onChange=${onChange} />`}
      ${draft && !next && html`
        <p class="muted">${previewed ? "This replay does not come to the step, or cannot work out its input." : !filled && "It opens with the next preview."}</p>`}
      ${draft && next?.anew && html`<p class="muted">This replay works the input out anew, so it may differ from the last one sent. Edits of earlier replays are gone.</p>`}
      ${draft && Boolean(next?.pending.length) && html`
        <p class="muted"><code>${PENDING}</code> is filled in when the step begins. An object typed in its place is merged into that value.</p>`}
    </div>`;
}
