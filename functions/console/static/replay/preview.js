import { html } from "../vendor/htm-preact.mjs";
import { post, route } from "../lib/api.js";
import { number } from "../lib/format.js";
import { acrossItems, inAnyItem } from "../lib/plan.js";
import { Icon } from "../parts/icon.js";
import { Note } from "../parts/states.js";

const MOST_LISTED = 1000;

/** @param {Run} run @param {ReplayRequest} request @returns {Promise<Preview>} */
export const previewReplay = (run, request) => post(route`/runs/${run.id}/replay`, { ...request, preview: true });

/** @param {string[]} paths one of a preview's lists, which the API cuts short */
export const countOf = (paths) => number(paths.length) + (paths.length >= MOST_LISTED ? "+" : "");

/** Names a step once, with its count, where a loop has it many times. @param {string[]} paths */
const folded = (paths) => acrossItems(paths).map((same) => (same.length > 1 ? `${inAnyItem(same[0])} × ${number(same.length)}${paths.length >= MOST_LISTED ? "+" : ""}` : same[0]));

/** @param {{name: string, label: string, icon: string, tone: string, paths: string[], most: number}} props */
function Paths({ name, label, icon, tone, paths, most }) {
  const names = folded(paths);
  return html`
    <dt class=${tone}><${Icon} name=${icon} />${label}</dt>
    <dd data-preview=${name}>
      ${names.length === 0 && html`<span class="muted">nothing</span>`}
      ${names.slice(0, most).map((path) => html`<code class="chip">${path}</code>`)}
      ${names.length > most && html`<span class="muted">and ${number(names.length - most)} more</span>`}
    </dd>`;
}

/** What a replay would do, naming at most `most` steps of each kind. @param {{preview: Preview, most: number}} props */
export function PreviewLists({ preview, most }) {
  const { reuse, run, repeats, unresolved, warnings, ahead, failing } = preview;
  const keyed = preview.same_key.filter((path) => !repeats.includes(path));
  return html`
    <dl class="preview">
      <${Paths} name="reuse" label="Reuses" icon="check" tone="good" paths=${reuse} most=${most} />
      <${Paths} name="run" label="Runs again" icon="replay" tone="info" paths=${run} most=${most} />
      ${ahead.length > 0 && html`<${Paths} name="unreached" label="Goes on to" icon="play" tone="info" paths=${ahead} most=${most} />`}
      <${Paths} name="repeats" label="May repeat" icon="warning" tone=${repeats.length > 0 ? "bad" : "plain"} paths=${repeats} most=${most} />
      ${unresolved.length > 0 && html`<${Paths} name="unresolved" label="Unresolved" icon="question" tone="warn" paths=${unresolved} most=${most} />`}
    </dl>
    ${failing.length > 0 && html`
      <p class="muted">It finishes the failure path of ${failing.join(", ")}, which ends in <code>fail</code>. One more replay then tries that step again.</p>`}
    ${keyed.length > 0 && html`
      <p class="muted">The same key is sent again for ${folded(keyed).slice(0, most).join(", ")}, so a service that honours keys applies each write once.</p>`}
    ${warnings.slice(0, most).map((warning) => html`<${Note} tone="warn">${warning}<//>`)}
    ${warnings.length > most && html`<p class="muted">There are ${number(warnings.length - most)} more warnings.</p>`}`;
}
