import { html } from "../vendor/htm-preact.mjs";
import { plural } from "../lib/format.js";
import { PauseButton } from "../parts/pause.js";
import { Cause, Status } from "../parts/status.js";
import { Ago } from "../parts/time.js";

/** @param {{service: Service, gone: boolean}} props */
export function ServiceRow({ service: { name, state, since, waiting, error }, gone }) {
  return html`
    <li class="service ${gone ? "gone" : ""}">
      <span><${Status} status=${state} /></span>
      <div>
        <p class="row"><b class="step-name">${name}</b>${error && html`<${Cause} failure=${error} />`}<span class="muted cut" title=${error?.message}>${error?.message}</span></p>
        <p class="facts">
          <span>${since ? html`The service ${state === "paused" ? "was paused" : state === "down" ? "went down" : "came back"} <${Ago} time=${since} />` : "The service has always been up"}</span>
          <span>${plural(waiting, "step")} parked</span>
        </p>
      </div>
      <div class="row actions">
        ${state === "down" && html`<${PauseButton} kind="service" name=${name} verb="resume" />`}
        <${PauseButton} kind="service" name=${name} verb=${state === "paused" ? "resume" : "pause"} />
      </div>
    </li>`;
}
