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
function consequenceOf(path, answer, { run, repeats, unresolved, same_key: sameKey }) {
  if (unresolved.includes(path)) return "Sending it again could apply it twice. Look it up in the service before you answer.";
  if (repeats.includes(path)) {
    return sameKey.includes(path) ? "It is sent again under the same key, and may happen twice if the service ignores that." : "No key protects it, so it may happen twice.";
  }
  if (!run.includes(path)) return answer === "applied" ? "It counts as succeeded and is not sent again." : "This replay does not send it again.";
  if (sameKey.includes(path)) return "It is sent again under the same key.";
  return answer === "not-applied" ? "It is sent again as a new request." : "It runs again.";
}

/** @typedef {{path: string, given?: Answer, onChange: (answer: Answer) => void}} Asking */

/** @param {Asking & {given: Answer}} props */
function OutputField({ path, given, onChange }) {
  return given.answer === "applied" && html`
    <${JsonField} label="Output of ${path}, for later steps (JSON, optional)" value=${given.output}
      onChange=${(/** @type {string} */ output) => onChange({ ...given, output })} />`;
}

/**
 * Asks whether a write in doubt happened.
 * @param {Asking & {effect?: Effect | null, resendable: boolean, preview?: Preview}} props `effect` is missing if the step was not read, and `preview` while it loads
 */
export function Resolver({ path, effect, resendable, given = { answer: "", output: "" }, preview, onChange }) {
  const options = [["", "Not sure"], ["applied", "It happened"], ["not-applied", "It did not happen"]];
  if (resendable) options.push(["resend", "Send it anyway"]);
  return html`
    <div class="resolver stack">
      <${Choice} label="Did ${path} happen?" value=${given.answer} options=${options} onChange=${(/** @type {string} */ answer) => onChange({ ...given, answer })} />
      <p class="muted">${preview ? consequenceOf(path, given.answer, preview) : "…"}</p>
      ${effect?.mode === "careful" && preview?.unresolved.includes(path) && html`
        <p class="muted">If the service honours keys, give the step <code>idempotency: key</code> and choose the latest definition.</p>`}
      <${OutputField} path=${path} given=${given} onChange=${onChange} />
    </div>`;
}

/** Gives another output to a step that succeeded by being resolved. @param {Asking} props */
export function NewOutput({ path, given = { answer: "", output: "" }, onChange }) {
  return html`
    <div class="stack">
      <${Check} checked=${given.answer === "applied"} onChange=${(/** @type {boolean} */ on) => onChange({ ...given, answer: on ? "applied" : "" })}>
        Give an output to ${path}, which was resolved as applied
      <//>
      <${OutputField} path=${path} given=${given} onChange=${onChange} />
    </div>`;
}
