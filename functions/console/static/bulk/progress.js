import { html } from "../vendor/htm-preact.mjs";
import { post, route, withQuery } from "../lib/api.js";
import { number, plural, where } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { Note, Problem } from "../parts/states.js";
import { Badge, lookOf } from "../parts/status.js";
import { Ago } from "../parts/time.js";
import { Alone, LeftOut } from "./selection.js";

/** How often to look. One that has stopped still changes: the replays of its last turn are counted later, and its runs end. */
export const PROGRESS_MS = 1000;

/** @type {Record<string, string>} */
const HEADINGS = { running: "under way", done: "finished", cancelled: "stopped", halted: "halted" };
/** @type {Record<string, string>} */
const OUTCOMES = { failed: "failed again", gone: "gone or not reached" };

/** How a bulk replay stands. @param {{bulk: Bulk, children?: View}} props `children` go beside Stop */
export function Progress({ bulk, children }) {
  const { id, status, total, replayed, skipped, counting } = bulk;
  const action = useAction();
  const running = status === "running";
  const unstarted = total - replayed - skipped;
  return html`
    <div class="row ends">
      <div>
        <h2>Bulk replay ${HEADINGS[status] ?? status}</h2>
        <p class="facts"><span>Started <${Ago} time=${bulk.started_at} />${bulk.by && ` by ${bulk.by}`}</span><span>${number(bulk.per_second)} a second</span></p>
      </div>
      <div class="row">
        ${children}
        <button class="button small" disabled=${!running} aria-busy=${action.busy} onClick=${() => action.run(() => post(route`/replays/${id}/cancel`))}>Stop</button>
      </div>
    </div>
    <${Problem} error=${action.error} />
    <progress aria-label="Runs replayed" max=${Math.max(total, 1)} value=${replayed + skipped} />
    <p>
      Started ${number(replayed)} of ${counting && "at least "}${plural(total, "replay")}.
      ${skipped > 0 && ` Skipped ${plural(skipped, "run")} that could no longer be replayed.`}
      ${!running && unstarted > 0 && ` Did not come to ${plural(unstarted, "run")}.`}
      ${status === "halted" && html` <b class="tally">It halted by itself, since its replays kept failing.</b>`}
    </p>
    <p class="row outcomes">
      ${Object.entries(bulk.outcomes).map(([outcome, count]) => count > 0 && html`
        <${Badge} key=${outcome} ...${lookOf(outcome)}>${number(count)} ${OUTCOMES[outcome] ?? outcome}<//>`)}
    </p>
    <p class="facts">
      ${bulk.causes.map((cause) => html`
        <span><a href=${withQuery("/", { workflow: cause.workflow })}>${where(cause)}</a> <code>${cause.category}</code>: ${plural(cause.runs, "run")}</span>`)}
    </p>
    ${bulk.alone > 0 && html`<${Note} tone="plain"><${Alone} runs=${bulk.alone} /><//>`}
    ${bulk.left_out.length > 0 && html`<${Note} tone="plain"><${LeftOut} reasons=${bulk.left_out} /><//>`}`;
}
