// The third answer: what can be done now. For a run that has stopped, what a replay would do.
import { html } from "../vendor/htm-preact.mjs";
import { Decide } from "../inbox/decide.js";
import { list, post, route } from "../lib/api.js";
import { useAction, useResource } from "../lib/hooks.js";
import { runPage } from "../lib/router.js";
import { Icon } from "../parts/icon.js";
import { loaded, Problem } from "../parts/states.js";
import { isOpen } from "../parts/status.js";
import { PreviewLists, previewReplay } from "../replay/preview.js";

/** @typedef {{run: Run, detail: import("./load.js").Detail, busy: boolean, onOptions: () => void}} Props */

/** @param {Props} props */
function QuickReplay({ run, detail, busy, onOptions }) {
  // The number makes the API refuse if someone else has replayed the run since this preview.
  const request = { execution: run.executions.length };
  const preview = useResource(() => previewReplay(run, request), `${request.execution} ${busy}`);
  const action = useAction();
  return html`
    <section class="card answer accent" id="next">
      <h2>What a replay would do</h2>
      ${loaded(preview, (found) => {
        const decide = found.unresolved.length > 0 ? "Resolve and replay" : found.repeats.length > 0 && "Review the repeats";
        return html`
          <${PreviewLists} preview=${found} detail=${detail} steps=${run.status === "succeeded" ? [] : detail.workflow.steps} most=${5} />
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

/** @param {Props} props */
function OpenApprovals({ run }) {
  /** @type {import("../lib/hooks.js").Resource<Page<Approval>>} */
  const approvals = useResource(() => list("/approvals", { run: run.id }, 1), run.id, () => 2000);
  return html`
    <section class="card answer accent" id="next">
      <h2>What it needs from you</h2>
      ${loaded(approvals, ({ items }) => items.length === 0
        ? html`<p><a href="/approvals">See the open approvals</a></p>`
        : items.map((approval) => html`<div class="stack" key=${approval.id}><p class="lead text">${approval.prompt}</p><${Decide} approval=${approval} /></div>`))}
    </section>`;
}

/** @param {Props} props */
export function NextMove(props) {
  const { run, detail } = props;
  if (run.status === "waiting") return html`<${OpenApprovals} ...${props} />`;
  if (isOpen(run) || (run.status === "succeeded" && !detail.entries.some(({ step }) => step.counts?.failed && !step.absorbed))) return null;
  if (run.trigger.kind !== "call" || !run.trigger.run) return html`<${QuickReplay} ...${props} />`;
  return html`
    <section class="card answer accent" id="next">
      <h2>What a replay would do</h2>
      <p>Another run called this one. Replay that run: it takes this one along, and then carries on.</p>
      <div class="row last"><a class="button primary" href=${runPage(run.trigger.run)}>Open the calling run</a></div>
    </section>`;
}
