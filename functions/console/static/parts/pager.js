import { html } from "../vendor/htm-preact.mjs";
import { list } from "../lib/api.js";
import { useResource } from "../lib/hooks.js";
import { useKept } from "../lib/place.js";
import { Empty } from "./states.js";

/** @typedef {import("../lib/api.js").Query} Query */

/** @template T @typedef {Page<T> & {source: string, scope: string}} Listed `scope` names the list and the page of it */

/**
 * One page of a list at a time, however long the list is. Back returns to the same page.
 * @template T
 * @param {string} path @param {Query} query
 * @param {{size: number, every: number, version?: string, translate?: (query: Query) => Query}} options
 *   a new `version` loads the page again, and `translate` works out the API's query at each load
 * @returns {{page: import("../lib/hooks.js").Resource<Listed<T>>, pager: View, first: boolean, blank: (none: View) => View}}
 *   `blank` stands in for a page without rows, and is `none` only if the whole list has none
 */
export function usePages(path, query, { size, every, version = "", translate = (same) => same }) {
  const source = JSON.stringify([path, query, size]);
  const [trail, setTrail] = useKept(`pages of ${path}`, { source, cursors: /** @type {string[]} */ ([]) });
  const cursors = trail.source === source ? trail.cursors : [];
  const cursor = cursors.at(-1);
  const scope = `${source} ${cursor}`;
  /** @type {import("../lib/hooks.js").Resource<Listed<T>>} */
  const latest = useResource(async () => ({ ...(await list(path, { ...translate(query), cursor }, size)), source, scope }), `${scope} ${version}`, () => every);
  // A search may take seconds, and the last filter's rows must not pass for its result.
  const page = latest.data?.source === source ? latest : { ...latest, data: undefined };
  const next = page.data?.next;

  /** @param {Event} click @param {string[]} to */
  function turn(click, to) {
    const rows = /** @type {Element} */ (click.currentTarget).parentElement?.previousElementSibling;
    if (rows && rows.getBoundingClientRect().top < 0) rows.scrollIntoView();
    setTrail({ source, cursors: to });
  }

  const pager = (cursor || next) && html`
    <div class="row pager">
      <span class="muted">Page ${cursors.length + 1}</span>
      <button class="button small" disabled=${!cursor} onClick=${(/** @type {Event} */ click) => turn(click, cursors.slice(0, -1))}>Previous</button>
      <button class="button small" disabled=${!next} onClick=${(/** @type {Event} */ click) => page.fresh && next && turn(click, [...cursors, next])}>Next</button>
    </div>`;

  /** @param {View} none */
  function blank(none) {
    if (next) return html`<${Empty} icon="list" title="None so far">There are more to look through on the next page.<//>`;
    if (!cursor && page.data?.scope === scope) return none;
    return html`
      <${Empty} icon="list" title="Nothing more on this page">
        The earlier pages may have more. <button class="link" onClick=${() => setTrail({ source, cursors: [] })}>Go to the first page</button>
      <//>`;
  }

  return { page, pager, first: !cursor, blank };
}
