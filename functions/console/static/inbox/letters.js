import { html, useState } from "../vendor/htm-preact.mjs";
import { get, route } from "../lib/api.js";
import { useSettled, useTitle } from "../lib/hooks.js";
import { param, setParams } from "../lib/router.js";
import { Check, Input } from "../parts/fields.js";
import { WorkflowFilter } from "../parts/filter.js";
import { usePages } from "../parts/pager.js";
import { Empty, loaded } from "../parts/states.js";
import { Steady } from "../parts/steady.js";
import { ReplayDialog } from "../replay/dialog.js";
import { loadDetail } from "../run/load.js";
import { DismissLetters, ReplayLetters } from "./chosen.js";
import { Letter } from "./letter.js";

/** The open dead letters that match. @param {{run?: string, workflow?: string, label?: string}} props */
export function LetterList({ run, workflow, label }) {
  /** @type {ReturnType<typeof usePages<DeadLetter>>} */
  const { page, pager, blank } = usePages("/dead-letters", { run, workflow, label }, { size: 25, every: 3000 });
  const [ids, setIds] = useState(/** @type {string[]} */ ([]));
  const [dialog, setDialog] = useState(/** @type {View} */ (null));
  const close = () => setDialog(null);
  const none = workflow || label ? html`<${Empty} icon="inbox" title="No dead letter matches"><a href="/dead-letters">Show all dead letters</a><//>`
    : html`<${Empty} icon="inbox" title="No dead letters">A failure that a run carried on past is kept here until it is replayed or dismissed.<//>`;

  /** @param {DeadLetter} letter */
  async function openReplay(letter) {
    /** @type {Run} */
    const found = await get(route`/runs/${letter.run}`);
    setDialog(html`<${ReplayDialog} run=${found} detail=${await loadDetail(found, new Map())} onClose=${close} />`);
  }

  /** @param {typeof DismissLetters} Asking @param {DeadLetter[]} letters */
  const ask = (Asking, letters) => setDialog(html`<${Asking} letters=${letters} onClose=${close} />`);

  /** @param {import("../parts/steady.js").Row<DeadLetter>[]} rows */
  function card(rows) {
    if (rows.length === 0) return html`<div class="card">${blank(none)}</div>`;
    const open = rows.filter(({ gone }) => !gone).map(({ item }) => item);
    const chosen = open.filter(({ id }) => ids.includes(id));
    return html`
      <div class="card">
        <ul class="entries">
          ${rows.map(({ key, item, gone }) => html`
            <${Letter} key=${key} letter=${item} gone=${gone} chosen=${ids.includes(key)}
              onChoose=${() => setIds(ids.includes(key) ? ids.filter((id) => id !== key) : [...ids, key])}
              onReplay=${() => openReplay(item)} onDismiss=${() => ask(DismissLetters, [item])} />`)}
        </ul>
        <div class="row ends padded choosing">
          <${Check} checked=${chosen.length > 0 && chosen.length === open.length} onChange=${(/** @type {boolean} */ all) => setIds(all ? open.map(({ id }) => id) : [])}>
            All on this page <span class="muted">(${chosen.length} chosen)</span>
          <//>
          <div class="row">
            <button class="button small" disabled=${chosen.length === 0} onClick=${() => ask(DismissLetters, chosen)}>Dismiss the chosen</button>
            <button class="button small" disabled=${chosen.length === 0} onClick=${() => ask(ReplayLetters, chosen)}>Replay their runs</button>
          </div>
        </div>
      </div>`;
  }

  return html`
    ${loaded(page, ({ items, scope }) => html`<${Steady} items=${items} scope=${scope} keyOf=${(/** @type {DeadLetter} */ { id }) => id} show=${card} />`)}
    ${pager}
    ${dialog}`;
}

export function DeadLetters() {
  useTitle("Dead letters");
  const label = useSettled(param("label"));
  return html`
    <div class="heading">
      <div><h1>Dead letters</h1><p class="muted">Failures that are kept until someone deals with them, newest first.</p></div>
      <div class="row filters">
        <${WorkflowFilter} />
        <${Input} label="Label" placeholder="name:value" spellcheck=${false} autocapitalize="off" value=${param("label")}
          onChange=${(/** @type {string} */ typed) => setParams({ label: typed })} />
      </div>
    </div>
    <${LetterList} workflow=${param("workflow")} label=${label} />`;
}
