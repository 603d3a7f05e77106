import { html, useState } from "../vendor/htm-preact.mjs";
import { get, post, route } from "../lib/api.js";
import { dateTime, number, plural } from "../lib/format.js";
import { useAction, useResource } from "../lib/hooks.js";
import { setParams } from "../lib/router.js";
import { Dialog } from "../parts/dialog.js";
import { Check, Choice, DEFINITIONS, Input } from "../parts/fields.js";
import { loaded, Note, Problem } from "../parts/states.js";
import { filterQuery } from "./filters.js";

/** Previews and starts the replay of a group. @param {{group: import("./groups.js").Group, onClose: () => void}} props */
export function BulkDialog({ group, onClose }) {
  const [{ since, until }] = useState(filterQuery);
  const [definition, setDefinition] = useState("recorded");
  const [repeats, setRepeats] = useState(false);
  const [rate, setRate] = useState("10");
  const request = {
    workflow: group.workflow, step: group.step || undefined, category: group.error.category,
    since: since || undefined, until: until || undefined, definition, allow_repeats: repeats,
  };
  /** @type {import("../lib/hooks.js").Resource<Bulk>} */
  const preview = useResource(() => post("/replays", { ...request, preview: true }), JSON.stringify(request));
  const total = preview.data?.total ?? 0;
  const amount = `${preview.data?.counting ? "at least " : ""}${plural(total, "run")}`;

  async function start() {
    /** @type {Bulk} */
    const bulk = await post("/replays", { ...request, per_second: Number(rate) });
    setParams({ bulk: bulk.id });
  }

  return html`
    <${Dialog} title="Replay failed runs" submit="Replay ${amount}" disabled=${!preview.fresh || (total === 0 && !preview.data?.counting)} onSubmit=${start} onClose=${onClose}>
      <p>
        Every run of <b>${group.workflow}</b> that failed ${group.step ? html`at <b>${group.step}</b>` : "at any step"} as <code class="chip">${group.error.category}</code>
        ${since && `, started since ${dateTime(since)}`}${until && `, started before ${dateTime(until)}`}, listed here or not. Each resumes from its failure and reuses what succeeded.
      </p>
      <div class="row tops">
        <${Choice} label="Definition" value=${definition} options=${DEFINITIONS} onChange=${setDefinition} />
        <${Input} label="Replays per second" type="number" required min="0.1" step="any" value=${rate} onChange=${setRate} />
      </div>
      <${Check} checked=${repeats} onChange=${setRepeats}>Include runs in which a write may happen twice<//>
      <div class="stack" aria-live="polite">
        ${loaded(preview, () => html`
          <p class="lead">Preview: ${amount} would be replayed</p>
          ${total < group.runs.length && html`
            <${Note} tone="warn">Some runs of this group are left out. A run with an unknown outcome, or a write that may repeat, needs a decision on its own page.<//>`}`)}
      </div>
    <//>`;
}

/** @param {{id: string}} props */
export function BulkProgress({ id }) {
  /** @type {import("../lib/hooks.js").Resource<Bulk>} */
  const bulk = useResource(() => get(route`/replays/${id}`), id, ({ status }) => (status === "running" ? 700 : 0));
  const action = useAction();
  const running = bulk.data?.status === "running";
  return html`
    <section class="card panel" id="bulk">
      <div class="row ends">
        <h2>Bulk replay${bulk.data && !running && (bulk.data.status === "done" ? " finished" : " stopped")}</h2>
        <button class="button small" onClick=${() => (running ? action.run(() => post(route`/replays/${id}/cancel`)) : setParams({ bulk: "" }))}>${running ? "Stop" : "Close"}</button>
      </div>
      <${Problem} error=${action.error} />
      ${loaded(bulk, ({ total, replayed, skipped, counting }) => html`
        <progress aria-label="Runs replayed" max=${Math.max(total, 1)} value=${replayed + skipped} />
        <p role="status">
          Started ${number(replayed)} of ${counting && "at least "}${plural(total, "replay")}.
          ${skipped > 0 && ` Skipped ${plural(skipped, "run")} that could no longer be replayed.`} <span class="muted">The oldest go first. Any that fails again is listed as failed.</span>
        </p>`)}
    </section>`;
}
