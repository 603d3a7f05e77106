// What came of the last action. It floats over the page, so that it moves nothing and outlives the row that it is about.
import { html } from "../vendor/htm-preact.mjs";
import { useWindowEvent } from "../lib/hooks.js";
import { Icon } from "./icon.js";

let notice = { text: "", tone: "" };

/** @param {string} text empty to take the notice away @param {string} [tone] */
export function tell(text, tone = "good") {
  notice = { text, tone };
  dispatchEvent(new Event("reprise:notice"));
}

export function Notice() {
  useWindowEvent("reprise:notice");
  return html`
    <div class="notice" role="status">
      ${notice.text && html`
        <div class="note ${notice.tone}">
          <${Icon} name=${notice.tone === "good" ? "check" : "warning"} /><div class="text">${notice.text}</div>
          <button class="button quiet small" aria-label="Close the notice" onClick=${() => tell("")}><${Icon} name="close" /></button>
        </div>`}
    </div>`;
}
