// The rest of a run's record: its log, executions, values and dead letters.
import { html, useState } from "../vendor/htm-preact.mjs";
import { LetterList } from "../inbox/letters.js";
import { route } from "../lib/api.js";
import { clock, dateTime, day, shortVersion, took } from "../lib/format.js";
import { runPage } from "../lib/router.js";
import { Check } from "../parts/fields.js";
import { usePages } from "../parts/pager.js";
import { Empty, loaded } from "../parts/states.js";
import { Cause, isOpen, Status } from "../parts/status.js";
import { Value } from "../parts/value.js";
import { AwsLink } from "./heading.js";
import { StepLink } from "./link.js";

/** @typedef {{run: Run, detail: import("../run/load.js").Detail, version: string, letters?: Page<DeadLetter>}} Props */

const FEW_ITEMS = 100;

/** @param {Props} props */
function Log({ run, detail, version }) {
  const [withItems, setWithItems] = useState(!isOpen(run) && detail.entries.every(({ step }) => (step.counts?.total ?? 0) <= FEW_ITEMS));
  /** @type {ReturnType<typeof usePages<LogLine>>} */
  const { page, pager } = usePages(route`/runs/${run.id}/log`, { scope: withItems ? "" : "top" }, { size: 200, every: isOpen(run) ? 2000 : 0, version });
  return html`
    ${detail.items.size > 0 && html`<${Check} checked=${withItems} onChange=${setWithItems}>Include the lines of items and rounds<//>`}
    ${loaded(page, ({ items }) => items.length === 0 ? html`<${Empty} icon="list" title="Nothing logged">Log steps and failed attempts write here.<//>` : html`
      <ol class="log">
        ${items.map((line, at) => html`
          ${day(line.time) !== day(items[at - 1]?.time ?? Date.now()) && html`<li class="day">${day(line.time)}</li>`}
          <li class="level-${line.level}">
            <time class="muted" dateTime=${line.time} title=${line.time}>${clock(line.time)}</time><b>${line.level}</b>
            <span>${line.step && html`<${StepLink} path=${line.step} />`}</span><span class="text">${line.message}</span>
          </li>`)}
      </ol>`)}
    ${pager}`;
}

/** @param {Props} props */
function Executions({ run }) {
  return html`
    <ol class="executions">
      ${run.executions.toReversed().map((execution) => html`
        <li key=${execution.number} class="stack">
          <p class="row"><b>Execution ${execution.number}</b><${Status} status=${execution.status} /></p>
          <p class="facts">
            <span>From ${["start", "failure"].includes(execution.from) && "the "}${execution.from}${execution.by && `, by ${execution.by}`}</span>
            <span>${dateTime(execution.started_at)}</span><span>${took(execution)}</span>
            <span>Version <code>${shortVersion(execution.version)}</code></span>
            ${execution.cancelled_by && html`<span>Cancelled by ${execution.cancelled_by}</span>`}
            ${execution.handler_run && html`<span><a href=${runPage(execution.handler_run)}>Error handler's run</a></span>`}
            ${execution.aws_url && html`<span><${AwsLink} url=${execution.aws_url} /></span>`}
          </p>
          ${execution.error && html`
            <p class="message">${execution.error.step && html`<${StepLink} path=${execution.error.step} />`} <${Cause} failure=${execution.error} /> ${execution.error.message}</p>`}
        </li>`)}
    </ol>`;
}

/** @param {Props} props */
function Values({ run }) {
  return html`
    <div class="halves"><${Value} label="Run input" value=${run.input} run=${run.id} /><${Value} label="Run output" value=${run.output} run=${run.id} /></div>`;
}

/** @param {Props} props */
const Letters = ({ run }) => html`<${LetterList} run=${run.id} />`;

const TABS = [{ name: "Log", Body: Log }, { name: "Executions", Body: Executions }, { name: "Input and output", Body: Values }, { name: "Dead letters", Body: Letters }];

export function showLetters() {
  const tab = document.getElementById(`tab-${TABS.findIndex(({ Body }) => Body === Letters)}`);
  tab?.click();
  tab?.focus();
}

/** @param {Props} props */
export function RunRecord(props) {
  const [open, setOpen] = useState(0);
  /** @param {KeyboardEvent} event */
  function move(event) {
    const to = { ArrowRight: open + 1, ArrowLeft: open + TABS.length - 1, Home: 0, End: TABS.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    setOpen(to % TABS.length);
    document.getElementById(`tab-${to % TABS.length}`)?.focus();
  }
  return html`
    <section class="card" aria-label="The run's record">
      <div class="tabs" role="tablist" onKeyDown=${move}>
        ${TABS.map(({ name, Body }, at) => html`
          <button role="tab" id="tab-${at}" aria-controls="record" aria-selected=${at === open} tabindex=${at === open ? "0" : "-1"} onClick=${() => setOpen(at)}>
            ${name}${Body === Executions && html`<span class="count">${props.run.executions.length}</span>`}
            ${Body === Letters && props.letters?.items.length ? html`<span class="count">${props.letters.items.length}${props.letters.next && "+"}</span>` : null}
          </button>`)}
      </div>
      <div class="panel" id="record" role="tabpanel" aria-labelledby="tab-${open}"><${TABS[open].Body} ...${props} /></div>
    </section>`;
}
