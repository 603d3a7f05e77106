import { html } from "../vendor/htm-preact.mjs";
import { useTitle } from "../lib/hooks.js";
import { usePages } from "../parts/pager.js";
import { Empty, loaded } from "../parts/states.js";
import { Steady } from "../parts/steady.js";
import { Progress, PROGRESS_MS } from "./progress.js";

/** @param {import("../parts/steady.js").Row<Bulk>[]} rows */
const cards = (rows) => html`<ul class="stack">${rows.map(({ key, item }) => html`<li key=${key} class="card panel bulk"><${Progress} bulk=${item} /></li>`)}</ul>`;

export function BulkReplays() {
  useTitle("Bulk replays");
  /** @type {ReturnType<typeof usePages<Bulk>>} */
  const { page, pager, blank } = usePages("/replays", {}, { size: 10, every: 2 * PROGRESS_MS });
  return html`
    <div class="heading"><div><h1>Bulk replays</h1><p class="muted">The newest first. Stop starts no more replays, and lets those under way end.</p></div></div>
    ${loaded(page, ({ items, scope }) => items.length === 0
      ? html`<div class="card">${blank(html`<${Empty} icon="replay" title="No bulk replays">Start one with Replay all, on an incident of the <a href="/">front page</a>.<//>`)}</div>`
      : html`<${Steady} items=${items} scope=${scope} keyOf=${(/** @type {Bulk} */ { id }) => id} show=${cards} />`)}
    ${pager}`;
}
