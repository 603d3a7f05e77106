import { html, useState } from "../vendor/htm-preact.mjs";
import { useTitle } from "../lib/hooks.js";
import { runPage } from "../lib/router.js";
import { usePages } from "../parts/pager.js";
import { Empty, loaded } from "../parts/states.js";
import { Ago } from "../parts/time.js";
import { Decide } from "./decide.js";

export function Approvals() {
  useTitle("Approvals");
  const [result, setResult] = useState("");
  /** @type {ReturnType<typeof usePages<Approval>>} */
  const { page, pager } = usePages("/approvals", {}, { size: 50, every: 3000 });
  return html`
    <div class="heading"><div><h1>Approvals</h1><p class="muted">Runs that wait at a gate for someone to decide, oldest first.</p></div></div>
    <p class="result" role="status">${result}</p>
    ${loaded(page, ({ items }) => html`
      <div class="card">
        ${items.length === 0 && html`<${Empty} icon="check" title="Nothing to decide">A run that reaches a <code>gate</code> step waits here.<//>`}
        <ul class="entries">
          ${items.map((approval) => html`
            <li key=${approval.id} class="approval">
              <div>
                <h2 class="lead text">${approval.prompt}</h2>
                <p class="facts">
                  <span><a class="step-name" href=${runPage(approval.run, approval.step)}>${approval.workflow} › ${approval.step}</a></span>
                  <span>Asked <${Ago} time=${approval.created_at} /></span><span>Expires <${Ago} time=${approval.expires_at} /></span>
                  ${approval.approvers.length > 0 && html`<span>For ${approval.approvers.join(", ")}</span>`}
                </p>
              </div>
              <div class="stack"><${Decide} approval=${approval} onResult=${setResult} /></div>
            </li>`)}
        </ul>
      </div>`)}
    ${pager}`;
}
