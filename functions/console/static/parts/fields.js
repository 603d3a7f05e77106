import { html } from "../vendor/htm-preact.mjs";

/** @typedef {[value: string, label: string]} Option */

/** @param {{label: string, value: string, options: Option[], onChange: (value: string) => void}} props */
export function Select({ label, value, options, onChange }) {
  return html`
    <label class="field"><span>${label}</span>
      <select value=${value} onChange=${(/** @type {Typed} */ event) => onChange(event.currentTarget.value)}>
        ${options.map(([option, text]) => html`<option key=${option} value=${option}>${text}</option>`)}
      </select>
    </label>`;
}

/** Further props go to the input element. @param {{label: string, onChange: (value: string) => void}} props */
export function Input({ label, onChange, ...rest }) {
  return html`
    <label class="field"><span>${label}</span>
      <input ...${rest} onInput=${(/** @type {Typed} */ event) => onChange(event.currentTarget.value)} />
    </label>`;
}

/** @param {{label: string, value: string, placeholder?: string, onChange: (value: string) => void}} props */
export function JsonField({ label, value, placeholder = "", onChange }) {
  return html`
    <label class="field"><span>${label}</span>
      <textarea rows=${Math.min(16, Math.max(3, (value || placeholder).split("\n", 16).length))} spellcheck=${false} autocapitalize="off"
        value=${value} placeholder=${placeholder}
        onInput=${(/** @type {Typed} */ event) => onChange(event.currentTarget.value)} />
    </label>`;
}

/** @param {{checked: boolean, onChange: (checked: boolean) => void, children: View}} props */
export function Check({ checked, onChange, children }) {
  return html`
    <label class="check">
      <input type="checkbox" checked=${checked} onChange=${(/** @type {Typed} */ event) => onChange(event.currentTarget.checked)} />
      <span>${children}</span>
    </label>`;
}

/** Radio buttons in a row. @param {{label: string, value: string, options: Option[], onChange: (value: string) => void}} props */
export function Choice({ label, value, options, onChange }) {
  return html`
    <fieldset class="field"><legend>${label}</legend>
      <div class="choice">
        ${options.map(([option, text]) => html`
          <label key=${option}><input type="radio" name=${label} checked=${option === value} onChange=${() => onChange(option)} />${text}</label>`)}
      </div>
    </fieldset>`;
}

/** @type {Option[]} */
export const DEFINITIONS = [["recorded", "Recorded"], ["latest", "Latest"]];
