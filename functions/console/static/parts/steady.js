import { html, useRef, useState } from "../vendor/htm-preact.mjs";
import { usePointing } from "../lib/pointer.js";

/** @template T @typedef {{key: string, item: T, gone: boolean}} Row `gone` once the list no longer has it */

/**
 * A live list whose rows do not move under the pointer: one that has left keeps its place, and new ones wait.
 * A `pinned` list is for actions that take effect at one click or tap. Its rows keep their places
 * wherever the pointer is, until `tidy` is called, and new ones join at its end.
 * @template T
 * @param {{items: T[], keyOf: (item: T) => string, scope?: string, pinned?: boolean, show: (rows: Row<T>[], tidy: () => void) => View}} props
 *   a new `scope` is another list, such as the next page
 */
export function Steady({ items, keyOf, scope = "", pinned = false, show }) {
  const pointing = usePointing();
  const [tidied, setTidied] = useState(0);
  const shown = useRef(/** @type {{scope?: string, tidied?: number, rows: Row<T>[]}} */ ({ rows: [] }));
  const latest = new Map(items.map((item) => [keyOf(item), item]));
  const holding = (pinned || pointing) && shown.current.scope === scope && shown.current.tidied === tidied;
  const held = (holding ? shown.current.rows : []).map(({ key, item }) => ({ key, item: latest.get(key) ?? item, gone: !latest.has(key) }));
  for (const { key } of held) latest.delete(key);
  const arrived = [...latest].map(([key, item]) => ({ key, item, gone: false }));
  const waiting = holding && pointing && arrived.length > 0;
  shown.current = { scope, tidied, rows: waiting ? held : [...held, ...arrived] };

  return html`
    <div class="steady">
      ${show(shown.current.rows, () => setTidied(tidied + 1))}
      ${waiting && html`<p class="held-back">There are new rows. They appear when the pointer leaves the list.</p>`}
    </div>`;
}
