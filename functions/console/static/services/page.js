import { html } from "../vendor/htm-preact.mjs";
import { useTitle } from "../lib/hooks.js";
import { usePages } from "../parts/pager.js";
import { Empty, loaded } from "../parts/states.js";
import { Steady } from "../parts/steady.js";
import { ServiceRow } from "./service.js";

/** @param {import("../parts/steady.js").Row<Service>[]} rows */
const table = (rows) => html`<ul class="groups">${rows.map(({ key, item, gone }) => html`<${ServiceRow} key=${key} service=${item} gone=${gone} />`)}</ul>`;

export function Services() {
  useTitle("Services");
  /** @type {ReturnType<typeof usePages<Service>>} */
  const { page, pager, blank } = usePages("/services", {}, { size: 100, every: 3000 });
  return html`
    <div class="heading"><div><h1>Services</h1><p class="muted">While one is down or paused, its steps are parked. They go on by themselves when it is up again.</p></div></div>
    ${loaded(page, ({ items, scope }) => html`
      <div class="card">
        ${items.length === 0 ? blank(html`<${Empty} icon="http" title="No services">Declare them under <code>services</code> in <code>reprise.yaml</code>.<//>`)
          : html`<${Steady} items=${items} scope=${scope} keyOf=${(/** @type {Service} */ { name }) => name} show=${table} />`}
      </div>`)}
    ${pager}`;
}
