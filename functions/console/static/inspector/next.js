// The third answer: what can be done now. For a run that has stopped, what a replay would do.
import { html } from "../vendor/htm-preact.mjs";
import { ApiError } from "../lib/api.js";
import { useAction, useResource } from "../lib/hooks.js";
import { runPage } from "../lib/router.js";
import { Icon } from "../parts/icon.js";
import { loaded, Loading, Problem } from "../parts/states.js";
import { isOpen } from "../parts/status.js";
import { PreviewLists, previewReplay } from "../replay/preview.js";
import { startReplay } from "../replay/start.js";
import { Needs } from "./waiting.js";

/** @typedef {{run: Run, detail: import("../run/load.js").Detail, busy: boolean, onOptions: () => void}} Props */

/** @param {Props} props */
function QuickReplay({ run, busy, onOptions }) {
  // The number makes the API refuse if someone else has replayed the run since this preview.
  const request = { execution: run.executions.length };
  const preview = useResource(() => previewReplay(run, request), `${request.execution} ${busy}`);
  const action = useAction();
  // That is no fault: a replay has begun, and the page is about to learn of it.
  const overtaken = preview.error instanceof ApiError && preview.error.code === "replayed_since";
  return html`
    <section class="card answer accent" id="next">
      <h2>What a replay would do</h2>
      ${overtaken ? html`<${Loading} />` : loaded(preview, (found) => {
        if (found.refusal === "nothing_to_run") return html`<p class="muted">Nothing is left to run from the failure.</p>`;
        const decide = found.unresolved.length > 0 ? "Resolve and replay" : found.repeats.length > 0 && "Review the repeats";
        return html`
          <${PreviewLists} preview=${found} most=${5} />
          ${busy && html`<p class="muted">A step is still in flight. A replay can start once it has ended.</p>`}
          <${Problem} error=${action.error} />
          <div class="row last">
            ${decide ? html`<button class="button primary" onClick=${onOptions}><${Icon} name="question" />${decide}</button>` : html`
              <button class="button primary" disabled=${!preview.fresh} aria-busy=${action.busy}
                onClick=${() => action.run(() => startReplay(run, request))}><${Icon} name="replay" />Replay from the failure</button>
              <button class="button" onClick=${onOptions}>Edit first</button>`}
          </div>`;
      })}
    </section>`;
}

/** @param {Props} props */
export function NextMove(props) {
  const { run, detail } = props;
  if (isOpen(run)) return html`<${Needs} run=${run} detail=${detail} />`;
  if (!detail.unfinished) return null;
  if (run.trigger.kind !== "call" || !run.trigger.run) return html`<${QuickReplay} ...${props} />`;
  return html`
    <section class="card answer accent" id="next">
      <h2>What a replay would do</h2>
      <p>Another run called this one. Replay that run: it takes this one along, and then carries on.</p>
      <div class="row last"><a class="button primary" href=${runPage(run.trigger.run)}>Open the calling run</a></div>
    </section>`;
}
