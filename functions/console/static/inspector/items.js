// A foreach's items. Only one page of them is ever loaded, so 100,000 cost no more than ten.
import { html, useState } from "../vendor/htm-preact.mjs";
import { route } from "../lib/api.js";
import { number, plural, took } from "../lib/format.js";
import { Choice, Input } from "../parts/fields.js";
import { usePages } from "../parts/pager.js";
import { loaded } from "../parts/states.js";
import { Badge, isOpen, lookOf, Status } from "../parts/status.js";
import { StepLink } from "./link.js";
import { isLongAndRunning, TROUBLE } from "../run/load.js";

/** @param {{counts: Counts}} props */
function Tally({ counts }) {
  const { total, succeeded, failed, cancelled } = counts;
  const parts = Object.entries({ succeeded, failed, cancelled, "to do": total - succeeded - failed - cancelled }).filter(([, count]) => count > 0);
  return html`
    <div class="meter" aria-hidden="true">${parts.map(([status, count]) => html`<i class="fill is-${status}" style=${{ flexGrow: String(count) }} />`)}</div>
    <p class="row">${parts.map(([status, count]) => html`<${Badge} ...${lookOf(status)}>${number(count)} ${status}<//>`)}</p>`;
}

/** @param {{run: Run, step: Step, counts: Counts}} props */
export function Items({ run, step, counts }) {
  const [filter, setFilter] = useState(counts.failed > 0 ? TROUBLE : "");
  const [index, setIndex] = useState("");
  const query = /^\d{1,9}$/.test(index) ? { foreach: `${step.path}[${Number(index)}]` } : { foreach: step.path, status: filter };
  const every = isOpen(step) && !(query.status && isLongAndRunning(step)) ? 3000 : 0;
  /** @type {ReturnType<typeof usePages<Step>>} */
  const { page, pager } = usePages(route`/runs/${run.id}/steps`, query, { size: 20, every, version: `${step.status} ${step.execution}` });
  return html`
    <div class="stack" id="items">
      <h3>${plural(counts.total, "item")}</h3>
      <${Tally} counts=${counts} />
      <div class="row ends">
        <${Choice} label="Show" value=${filter} options=${[["", "All items"], [TROUBLE, "Failed items"]]} onChange=${setFilter} />
        <${Input} label="Go to item" type="number" min="0" max=${counts.total - 1} placeholder="0" value=${index} onChange=${setIndex} />
      </div>
      ${loaded(page, ({ items, next }) => html`
        ${items.length === 0 && html`<p class="muted">${next ? "None so far; there are more to look through." : "No item's step matches."}</p>`}
        <ul class="rows">
          ${items.map((item) => html`
            <li key=${item.path}>
              <${StepLink} path=${item.path} /><${Status} status=${item.status} /><span class="muted cut">${item.error?.message ?? took(item)}</span>
            </li>`)}
        </ul>`)}
      ${pager}
    </div>`;
}
