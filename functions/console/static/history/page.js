import { html, useState } from "../vendor/htm-preact.mjs";
import { list } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { useResource, useTitle } from "../lib/hooks.js";
import { param, setParams } from "../lib/router.js";
import { Empty, loaded } from "../parts/states.js";
import { BulkProgress } from "./bulk.js";
import { Chart } from "./chart.js";
import { Filters, filterKey, filterQuery } from "./filters.js";
import { FailureGroups } from "./groups.js";
import { RunTable } from "./table.js";

const AT_A_TIME = 100;
const MOST_RUNS = 500;

/** `until` is exclusive, and other runs may have started in the same millisecond. @param {string} time */
const justAfter = (time) => new Date(Date.parse(time) + 1).toISOString();

/** Run History. */
export function History() {
  useTitle("Run History");
  const filters = filterKey();
  const [more, setMore] = useState({ filters, count: AT_A_TIME });
  const count = more.filters === filters ? more.count : AT_A_TIME;
  /** @type {import("../lib/hooks.js").Resource<Page<Run>>} */
  const runs = useResource(() => list("/runs", filterQuery(), count), `${filters} ${count}`, () => 2000 * (count / AT_A_TIME));

  return html`
    <div class="heading">
      <div class="row"><h1>Run History</h1><span class="live ${runs.error ? "bad" : "good"}">${runs.error ? "Not updating" : "Live"}</span></div>
      <${Filters} />
    </div>
    ${param("bulk") && html`<${BulkProgress} key=${param("bulk")} id=${param("bulk")} />`}
    ${loaded(runs, ({ items, next }) => items.length === 0 ? html`
      <div class="card">
        ${filters ? html`<${Empty} icon="list" title="No run matches">Nothing fits these filters. <a href="/">Show all runs</a><//>`
          : html`<${Empty} icon="play" title="No runs yet">Start one from a <a href="/workflows">workflow's page</a>, or with <code>reprise run NAME</code>.<//>`}
      </div>` : html`
      <${Chart} runs=${items} partial=${Boolean(next)} />
      <${FailureGroups} runs=${items} partial=${Boolean(next)} />
      <section class="card" aria-label="Runs">
        <${RunTable} runs=${items} />
        <div class="row pager padded">
          <span class="muted">${next && "The newest "}${plural(items.length, "run")}</span>
          ${next && (count < MOST_RUNS
            ? html`<button class="button small" onClick=${() => setMore({ filters, count: count + AT_A_TIME })}>Show more</button>`
            : html`<button class="button small" onClick=${() => setParams({ ...filterQuery(), last: "", until: justAfter(items[items.length - 1].started_at) })}>Older runs</button>`)}
        </div>
      </section>`)}`;
}
