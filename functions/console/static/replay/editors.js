import { html } from "../vendor/htm-preact.mjs";
import { loadRef } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { isRef, pretty } from "../lib/json.js";
import { Check, Choice, JsonField } from "../parts/fields.js";
import { Problem } from "../parts/states.js";

/** @typedef {import("./request.js").Draft} Draft */
/** @typedef {import("./request.js").Answer} Answer */

/** A box to tick, which opens a value for editing. @param {{what: string, value: unknown, draft?: Draft, onChange: (draft?: Draft) => void}} props */
export function Editor({ what, value, draft, onChange }) {
  const action = useAction();
  async function open() {
    const original = isRef(value) ? await loadRef(value) : value;
    onChange({ original, text: pretty(original) });
  }
  return html`
    <div class="stack">
      <${Check} checked=${Boolean(draft) || action.busy} onChange=${(/** @type {boolean} */ on) => (on ? action.run(open) : onChange(undefined))}>Edit ${what}<//>
      <${Problem} error=${action.error} />
      ${draft && html`<${JsonField} label="JSON of ${what}" value=${draft.text} onChange=${(/** @type {string} */ text) => onChange({ ...draft, text })} />`}
    </div>`;
}

/** What the preview makes of an answer. @param {string} path @param {string} answer @param {Preview} preview */
function consequenceOf(path, answer, { run, repeats, unresolved }) {
  if (unresolved.includes(path)) return "No key protects this write. Look it up in the service before you answer.";
  if (repeats.includes(path)) return "No key protects it, so it may happen twice.";
  if (!run.includes(path)) return answer === "applied" ? "It counts as succeeded and is not sent again." : "This replay does not send it again.";
  return answer === "not-applied" ? "It is sent again as a new request." : "It is sent again under the same key.";
}

/**
 * Asks whether a write in doubt happened.
 * @param {{path: string, needed: boolean, given?: Answer, preview?: Preview, onChange: (answer: Answer) => void}} props `preview` is missing while it loads
 */
export function Resolver({ path, needed, given = { answer: "", output: "" }, preview, onChange }) {
  const options = [...(needed ? [] : [["", "Not sure"]]), ["applied", "It happened"], ["not-applied", "It did not happen"]];
  return html`
    <div class="resolver stack">
      <${Choice} label="Did ${path} happen?" value=${given.answer} options=${options} onChange=${(/** @type {string} */ answer) => onChange({ ...given, answer })} />
      <p class="muted">${preview ? consequenceOf(path, given.answer, preview) : "…"}</p>
      ${given.answer === "applied" && html`
        <${JsonField} label="Output of ${path}, for later steps (JSON, optional)" value=${given.output}
          onChange=${(/** @type {string} */ output) => onChange({ ...given, output })} />`}
    </div>`;
}
