import { html } from "../vendor/htm-preact.mjs";
import { where } from "../lib/format.js";
import { useTitle } from "../lib/hooks.js";
import { runPage } from "../lib/router.js";
import { usePages } from "../parts/pager.js";
import { Empty, loaded } from "../parts/states.js";
import { Steady } from "../parts/steady.js";
import { Ago } from "../parts/time.js";
import { Decide } from "./decide.js";

/** @param {{approval: Approval, gone: boolean}} props */
function Gate({ approval, gone }) {
  return html`
    <li class="approval ${gone ? "gone" : ""}">
      <div>
        <h2 class="lead text">${approval.prompt}</h2>
        <p class="facts">
          <span><a class="step-name" href=${runPage(approval.run, approval.step)}>${where(approval)}</a></span>
          <span>Asked <${Ago} time=${approval.created_at} /></span><span>Expires <${Ago} time=${approval.expires_at} /></span>
          ${approval.approvers.length > 0 && html`<span>For ${approval.approvers.join(", ")}</span>`}
        </p>
      </div>
      <div class="overlaid">
        <div class="actions"><${Decide} approval=${approval} /></div>
        ${gone && html`<p class="muted">No longer open</p>`}
      </div>
    </li>`;
}

export function Approvals() {
  useTitle("Approvals");
  /** @type {ReturnType<typeof usePages<Approval>>} */
  const { page, pager, blank } = usePages("/approvals", {}, { size: 50, every: 3000 });

  // The pager is part of the steady list, or a new row would put its Approve where Next was.
  /** @param {import("../parts/steady.js").Row<Approval>[]} rows @param {() => void} tidy */
  const card = (rows, tidy) => html`
    <div class="stack roomy">
      <div class="card">
        ${rows.length === 0 ? blank(html`<${Empty} icon="check" title="Nothing to decide">A run that reaches a <code>gate</code> step waits here.<//>`) : html`
          <ul class="entries">${rows.map(({ key, item, gone }) => html`<${Gate} key=${key} approval=${item} gone=${gone} />`)}</ul>
          <div class="row padded"><button class="button small" disabled=${!rows.some(({ gone }) => gone)} onClick=${tidy}>Clear the closed ones</button></div>`}
      </div>
      ${pager}
    </div>`;

  return html`
    <div class="heading"><div><h1>Approvals</h1><p class="muted">Runs that wait at a gate for someone to decide, oldest first.</p></div></div>
    ${loaded(page, ({ items, scope }) => html`<${Steady} pinned items=${items} scope=${scope} keyOf=${(/** @type {Approval} */ { id }) => id} show=${card} />`)}`;
}
