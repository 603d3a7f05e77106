import { html, useState } from "../vendor/htm-preact.mjs";
import { Icon } from "./icon.js";

/** @param {{text: string, what: string}} props */
export function Copy({ text, what }) {
  const [said, setSaid] = useState("");
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setSaid("Copied");
    } catch {
      setSaid("The browser does not allow copying here");
    }
    setTimeout(() => setSaid(""), 2000);
  }
  return html`
    <span class="copy">
      <button type="button" class="button quiet small" aria-label="Copy ${what}" title="Copy ${what}" onClick=${copy}>
        <${Icon} name=${said === "Copied" ? "tick" : "copy"} />
      </button>
      <span role="status">${said}</span>
    </span>`;
}
