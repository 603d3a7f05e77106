import { html } from "../vendor/htm-preact.mjs";
import { shortId, where } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { runPage } from "../lib/router.js";
import { Icon } from "../parts/icon.js";
import { Labels } from "../parts/labels.js";
import { Problem } from "../parts/states.js";
import { Badge, Cause } from "../parts/status.js";
import { Ago } from "../parts/time.js";
import { Value } from "../parts/value.js";

/** @param {{letter: DeadLetter, gone: boolean, chosen: boolean, onChoose: () => void, onReplay: () => Promise<void>, onDismiss: () => void}} props */
export function Letter({ letter, gone, chosen, onChoose, onReplay, onDismiss }) {
  const action = useAction();
  const { error } = letter;
  return html`
    <li class="letter ${gone ? "gone" : ""}">
      <input type="checkbox" class="actions" aria-label="Choose ${where(letter)}" checked=${chosen} onChange=${onChoose} />
      <div class="stack">
        <div class="row">
          <h2 class="lead"><a class="step-name" href=${runPage(letter.run, letter.step)}>${where(letter)}</a></h2>
          ${error && html`<${Cause} failure=${error} />`}
          ${error?.in_doubt && html`<${Badge} tone="warn" icon="question">May have been applied<//>`}
        </div>
        <p class="row muted">
          <a href=${runPage(letter.run)} title=${letter.run}>Run <code>${shortId(letter.run)}</code></a><${Labels} labels=${letter.labels} /><${Ago} time=${letter.created_at} />
        </p>
        ${letter.reason !== error?.message && html`<p class="text">${letter.reason}</p>`}
        ${error && html`<p class="message">${error.message}</p>`}
        ${letter.data !== null && html`<details class="more"><summary>Data</summary><${Value} label="Data" value=${letter.data} run=${letter.run} /></details>`}
        <${Problem} error=${action.error} />
      </div>
      <div class="overlaid">
        <div class="row actions">
          <button class="button" onClick=${onDismiss}>Dismiss</button>
          <button class="button" aria-busy=${action.busy} onClick=${() => action.run(onReplay)}><${Icon} name="replay" />Replay the run</button>
        </div>
        ${gone && html`<p class="muted">No longer on this page</p>`}
      </div>
    </li>`;
}
