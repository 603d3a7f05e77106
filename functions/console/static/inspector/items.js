// A loop's items or rounds. Only one page of them is ever loaded, so 100,000 cost no more than ten.
import { html } from "../vendor/htm-preact.mjs";
import { route } from "../lib/api.js";
import { number, plural, took } from "../lib/format.js";
import { turnOf } from "../lib/kinds.js";
import { useKept } from "../lib/place.js";
import { bodyOf } from "../lib/plan.js";
import { param, setParams } from "../lib/router.js";
import { Choice, Input } from "../parts/fields.js";
import { Message } from "../parts/message.js";
import { usePages } from "../parts/pager.js";
import { loaded } from "../parts/states.js";
import { Badge, isOpen, lookOf, Status } from "../parts/status.js";
import { isLongAndRunning, TROUBLE } from "../run/load.js";
import { Doing } from "./doing.js";
import { StepLink } from "./link.js";

/** @type {Record<string, import("../lib/api.js").Query>} */
const FILTERS = { all: {}, failed: { items: "failed", scope: "top" }, errors: { status: TROUBLE } };

/** @param {{counts: Counts, rest: string}} props `rest` names those that have not ended */
function Tally({ counts, rest }) {
  const { total, succeeded, failed, cancelled } = counts;
  const parts = Object.entries({ succeeded, failed, cancelled, [rest]: total - succeeded - failed - cancelled }).filter(([, count]) => count > 0);
  return html`
    <div class="meter" aria-hidden="true">${parts.map(([status, count]) => html`<i class="fill is-${status}" style=${{ flexGrow: String(count) }} />`)}</div>
    <p class="row">${parts.map(([status, count]) => html`<${Badge} ...${lookOf(status)}>${number(count)} ${status}<//>`)}</p>`;
}

/** @param {{step: Step, above?: Step}} props */
function Row({ step, above }) {
  const inner = step.error?.step !== step.path && step.error?.step;
  return html`
    <li>
      <${StepLink} path=${step.path} />
      ${step.absorbed ? html`<${Badge} tone="plain" icon="skip">Failed, and handled<//>` : html`<${Status} status=${step.status} />`}
      ${inner && html`<span>in <${StepLink} path=${inner} /></span>`}
      ${!step.error && html`<span class="muted">${isOpen(step) ? html`<${Doing} step=${step} />` : took(step)}</span>`}
      ${step.error && (step.error.message === above?.error?.message ? html`<span class="muted">The same error</span>` : html`<${Message} text=${step.error.message} />`)}
    </li>`;
}

/** @param {{run: Run, step: Step, node?: StepNode, counts: Counts}} props */
export function Items({ run, step, node, counts }) {
  const turn = turnOf(step);
  const [filter, setFilter] = useKept(`items of ${step.path}`, counts.failed > 0 ? "failed" : "all");
  // The item is in the address, where the graph finds it too.
  const index = param("item").startsWith(`${step.path}[`) ? param("item").slice(step.path.length + 1, -1) : "";
  const single = /^\d{1,9}$/.test(index);
  const query = single ? { foreach: param("item") } : { foreach: step.path, ...FILTERS[filter] };
  const every = isOpen(step) && (single || filter === "all" || !isLongAndRunning(step)) ? 3000 : 0;
  /** @type {ReturnType<typeof usePages<Step>>} */
  const { page, pager } = usePages(route`/runs/${run.id}/steps`, query, { size: 20, every, version: `${step.status} ${step.execution}` });
  const options = [["all", `All ${turn}s`], ["failed", `Failed ${turn}s`]];
  if (bodyOf(node).some((inner) => inner.on_failure.length > 0 || inner.foreach)) options.push(["errors", "Every error"]);

  /** @param {string} chosen */
  function show(chosen) {
    setFilter(chosen);
    setParams({ item: "" });
  }

  return html`
    <div class="stack" id="items">
      <h3>${plural(counts.total, turn)}</h3>
      <${Tally} counts=${counts} rest=${node?.repeat ? "under way" : "to do"} />
      <div class="row ends">
        <${Choice} label="Show" value=${single ? undefined : filter} options=${options} onChange=${show} />
        <${Input} label="Go to ${turn}" type="number" min="0" max=${counts.total - 1} placeholder="0" value=${index}
          onChange=${(/** @type {string} */ typed) => setParams({ item: typed && `${step.path}[${typed}]`, step: step.path })} />
      </div>
      ${loaded(page, ({ items, next }) => html`
        ${items.length === 0 && html`<p class="muted">${next ? "None so far; there are more to look through." : `No ${turn} matches.`}</p>`}
        <ul class="item-rows">${items.map((item, at) => html`<${Row} key=${item.path} step=${item} above=${items[at - 1]} />`)}</ul>`)}
      ${pager}
    </div>`;
}
