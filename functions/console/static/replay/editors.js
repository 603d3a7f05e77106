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

/** Asks whether a write in doubt happened. @param {{path: string, needed: boolean, given?: Answer, onChange: (answer: Answer) => void}} props */
export function Resolver({ path, needed, given = { answer: "", output: "" }, onChange }) {
  const options = [...(needed ? [] : [["", "Not sure"]]), ["applied", "It happened"], ["not-applied", "It did not happen"]];
  const consequence = {
    applied: "It counts as succeeded and is not sent again.",
    "not-applied": "It is sent again as a new request.",
  }[given.answer] ?? (needed ? "No key protects this write. Look it up in the service before you answer." : "It is sent again under the same key.");
  return html`
    <div class="resolver stack">
      <${Choice} label="Did ${path} happen?" value=${given.answer} options=${options} onChange=${(/** @type {string} */ answer) => onChange({ ...given, answer })} />
      <p class="muted">${consequence}</p>
      ${given.answer === "applied" && html`
        <${JsonField} label="Output of ${path}, for later steps (JSON, optional)" value=${given.output}
          onChange=${(/** @type {string} */ output) => onChange({ ...given, output })} />`}
    </div>`;
}
