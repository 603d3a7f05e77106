import { html, useState } from "../vendor/htm-preact.mjs";
import { list } from "../lib/api.js";
import { useResource } from "../lib/hooks.js";

/**
 * One page of a list at a time, however long the list is.
 * @template T
 * @param {string} path @param {import("../lib/api.js").Query} query
 * @param {{size: number, every: number, version?: string}} options a new `version` loads the page again
 * @returns {{page: import("../lib/hooks.js").Resource<Page<T>>, pager: View, first: boolean}}
 */
export function usePages(path, query, { size, every, version = "" }) {
  const source = JSON.stringify([path, query]);
  const [trail, setTrail] = useState({ source, cursors: /** @type {string[]} */ ([]) });
  const cursors = trail.source === source ? trail.cursors : [];
  const cursor = cursors.at(-1);
  /** @type {import("../lib/hooks.js").Resource<Page<T> & {source: string}>} */
  const latest = useResource(async () => ({ ...(await list(path, { ...query, cursor }, size)), source }), `${source} ${cursor} ${version}`, () => every);
  // A search may take seconds, and the last filter's rows must not pass for its result.
  const page = latest.data?.source === source ? latest : { ...latest, data: undefined };
  const next = page.data?.next;
  const pager = (cursor || next) && html`
    <div class="row pager">
      <span class="muted">Page ${cursors.length + 1}</span>
      <button class="button small" disabled=${!cursor} onClick=${() => setTrail({ source, cursors: cursors.slice(0, -1) })}>Previous</button>
      <button class="button small" disabled=${!next} onClick=${() => page.fresh && next && setTrail({ source, cursors: [...cursors, next] })}>Next</button>
    </div>`;
  return { page, pager, first: !cursor };
}
