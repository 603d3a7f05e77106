import { html } from "../vendor/htm-preact.mjs";
import { plural } from "../lib/format.js";
import { useTitle } from "../lib/hooks.js";
import { useKept } from "../lib/place.js";
import { param } from "../lib/router.js";
import { usePages } from "../parts/pager.js";
import { Empty, loaded } from "../parts/states.js";
import { Steady } from "../parts/steady.js";
import { Chart } from "./chart.js";
import { chosenFilters, Filters, toQuery } from "./filters.js";
import { Matching } from "./matching.js";
import { Search } from "./search.js";
import { StartedBulk } from "./started.js";
import { RunTable } from "./table.js";
import { WrongNow } from "./wrong.js";

const FEW = 100;
const MANY = 500;
/** A search for text reads every run that it passes, so it is repeated less often. */
const SEARCH_MS = 15000;

/** @param {{of: import("../lib/hooks.js").Resource<unknown>}} props */
function Liveness({ of: { error, fresh, late } }) {
  const [tone, text] = error || late ? ["bad", "Not updating"] : fresh ? ["good", "Live"] : ["plain", "Loading"];
  return html`<span class="live ${tone}">${text}</span>`;
}

/** The front page: what is wrong now, and then Run History. */
export function History() {
  useTitle("Run History");
  const filters = chosenFilters();
  const filtered = Object.keys(filters).length > 0;
  const [size, setSize] = useKept("runs on a page", FEW);
  /** @type {ReturnType<typeof usePages<Run>>} */
  const { page, pager, first, blank } = usePages("/runs", filters, { size, every: filters.q ? SEARCH_MS : (2000 * size) / FEW, translate: toQuery });
  const none = filtered ? html`<${Empty} icon="list" title="No run matches">Nothing fits these filters. <a href="/">Show all runs</a><//>`
    : html`<${Empty} icon="play" title="No runs yet">Start one from a <a href="/workflows">workflow's page</a>, or with <code>reprise run NAME</code>.<//>`;

  return html`
    <div class="heading">
      <div class="row"><h1>Run History</h1><${Liveness} of=${page} /></div>
      <${Search} />
    </div>
    ${param("bulk") && html`<${StartedBulk} key=${param("bulk")} id=${param("bulk")} />`}
    ${!filters.q && !filters.label && html`<${WrongNow} workflow=${param("workflow")} />`}
    <div class="row ends bottoms"><${Filters} />${filtered && html`<${Matching} />`}</div>
    ${loaded(page, ({ items, next, scope }) => items.length === 0 ? html`<div class="card">${blank(none)}</div>` : html`
      <${Chart} runs=${items} partial=${Boolean(next) || !first} />
      <section class="card" aria-label="Runs">
        <${Steady} items=${items} scope=${scope} keyOf=${(/** @type {Run} */ { id }) => id}
          show=${(/** @type {import("../parts/steady.js").Row<Run>[]} */ rows) => html`<${RunTable} rows=${rows} />`} />
        <div class="row pager padded">
          <span class="muted">${first && next && "The newest "}${plural(items.length, "run")}</span>
          ${first && next && size === FEW && html`<button class="button small" onClick=${() => setSize(MANY)}>Show ${MANY} on a page</button>`}
        </div>
      </section>`)}
    ${pager}`;
}
