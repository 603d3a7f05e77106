// The third answer: what can be done now. For a run that has stopped, what a replay would do.
import { html } from "../vendor/htm-preact.mjs";
import { Decide } from "../inbox/decide.js";
import { list, post, route } from "../lib/api.js";
import { useAction, useResource } from "../lib/hooks.js";
import { runPage } from "../lib/router.js";
import { Icon } from "../parts/icon.js";
import { loaded, Problem } from "../parts/states.js";
import { isOpen } from "../parts/status.js";
import { Ago } from "../parts/time.js";
import { PreviewLists, previewReplay } from "../replay/preview.js";

/** @typedef {{run: Run, detail: import("../run/load.js").Detail, busy: boolean, onOptions: () => void}} Props */

/** @param {Props} props */
function QuickReplay({ run, busy, onOptions }) {
  // The number makes the API refuse if someone else has replayed the run since this preview.
  const request = { execution: run.executions.length };
  const preview = useResource(() => previewReplay(run, request), `${request.execution} ${busy}`);
  const action = useAction();
  return html`
    <section class="card answer accent" id="next">
      <h2>What a replay would do</h2>
      ${loaded(preview, (found) => {
        if (found.refusal === "nothing_to_run") return html`<p class="muted">Nothing is left to run from the failure.</p>`;
        const decide = found.unresolved.length > 0 ? "Resolve and replay" : found.repeats.length > 0 && "Review the repeats";
        return html`
          <${PreviewLists} preview=${found} most=${5} />
          ${busy && html`<p class="muted">A step is still in flight. A replay can start once it has ended.</p>`}
          <${Problem} error=${action.error} />
          <div class="row last">
            ${decide ? html`<button class="button primary" onClick=${onOptions}><${Icon} name="question" />${decide}</button>` : html`
              <button class="button primary" disabled=${!preview.fresh} aria-busy=${action.busy}
                onClick=${() => action.run(() => post(route`/runs/${run.id}/replay`, request))}><${Icon} name="replay" />Replay from the failure</button>
              <button class="button" onClick=${onOptions}>Edit first</button>`}
          </div>`;
      })}
    </section>`;
}

/** The oldest open gate of a run. @param {{run: string}} props */
function OpenApproval({ run }) {
  /** @type {import("../lib/hooks.js").Resource<Page<Approval>>} */
  const approvals = useResource(() => list("/approvals", { run }, 1), run, () => 2000);
  return html`
    <section class="card answer accent" id="next">
      <h2>What it needs from you</h2>
      ${loaded(approvals, ({ items }) => items.map((approval) => html`
        <div class="stack" key=${approval.id}>
          <p class="lead text">${approval.prompt}</p>
          <p class="facts">
            <span>${approval.workflow} › ${approval.step}</span><span>Expires <${Ago} time=${approval.expires_at} /></span>
            ${approval.approvers.length > 0 && html`<span>For ${approval.approvers.join(", ")}</span>`}
          </p>
          <${Decide} approval=${approval} />
        </div>`))}
      <p class="muted"><a href="/approvals">See all open approvals</a></p>
    </section>`;
}

/** @param {Props} props */
export function NextMove(props) {
  const { run, detail } = props;
  // A run is not `waiting` itself while one that it called is.
  const atGate = run.status === "waiting" ? run.id : isOpen(run) && detail.entries.find(({ step }) => step.approval)?.run;
  if (atGate) return html`<${OpenApproval} key=${atGate} run=${atGate} />`;
  if (isOpen(run) || !detail.unfinished) return null;
  if (run.trigger.kind !== "call" || !run.trigger.run) return html`<${QuickReplay} ...${props} />`;
  return html`
    <section class="card answer accent" id="next">
      <h2>What a replay would do</h2>
      <p>Another run called this one. Replay that run: it takes this one along, and then carries on.</p>
      <div class="row last"><a class="button primary" href=${runPage(run.trigger.run)}>Open the calling run</a></div>
    </section>`;
}
