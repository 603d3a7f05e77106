import { html } from "../vendor/htm-preact.mjs";
import { isInDoubt } from "../inspector/load.js";
import { post, route } from "../lib/api.js";
import { number } from "../lib/format.js";
import { Icon } from "../parts/icon.js";
import { Note } from "../parts/states.js";

const MOST_LISTED = 1000;

/** @param {Run} run @param {ReplayRequest} request @returns {Promise<Preview>} */
export const previewReplay = (run, request) => post(route`/runs/${run.id}/replay`, { ...request, preview: true });

/** @param {{name: string, label: string, icon: string, tone: string, paths: string[], most: number}} props */
function Paths({ name, label, icon, tone, paths, most }) {
  const rest = paths.length - most;
  return html`
    <dt class=${tone}><${Icon} name=${icon} />${label}</dt>
    <dd data-preview=${name}>
      ${paths.length === 0 && html`<span class="muted">nothing</span>`}
      ${paths.slice(0, most).map((path) => html`<code class="chip">${path}</code>`)}
      ${rest > 0 && html`<span class="muted">and ${paths.length >= MOST_LISTED && "at least "}${number(rest)} more</span>`}
    </dd>`;
}

/** What a replay would do, naming at most `most` steps of each kind. @param {{preview: Preview, detail: import("../inspector/load.js").Detail, most: number, resolved?: string[]}} props */
export function PreviewLists({ preview, detail, most, resolved = [] }) {
  const { reuse, run, repeats, unresolved, warnings } = preview;
  const accounted = [...repeats, ...unresolved, ...resolved];
  const sameKey = detail.entries.filter(({ path, step }) => step.key && isInDoubt(step) && run.includes(path) && !accounted.includes(path));
  return html`
    <dl class="preview">
      <${Paths} name="reuse" label="Reuses" icon="check" tone="good" paths=${reuse} most=${most} />
      <${Paths} name="run" label="Runs" icon="play" tone="info" paths=${run} most=${most} />
      <${Paths} name="repeats" label="May repeat" icon="warning" tone=${repeats.length > 0 ? "bad" : "plain"} paths=${repeats} most=${most} />
      ${unresolved.length > 0 && html`<${Paths} name="unresolved" label="Unresolved" icon="question" tone="warn" paths=${unresolved} most=${most} />`}
    </dl>
    <p class="muted">
      ${"Steps not yet reached follow. "}
      ${sameKey.length > 0 && "A write in doubt is sent under the same key, so a service that honours keys applies it once."}
    </p>
    ${warnings.slice(0, most).map((warning) => html`<${Note} tone="warn">${warning}<//>`)}
    ${warnings.length > most && html`<p class="muted">There are ${number(warnings.length - most)} more warnings.</p>`}`;
}
