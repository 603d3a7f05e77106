import { html, useEffect } from "../vendor/htm-preact.mjs";
import { Progress, PROGRESS_MS } from "../bulk/progress.js";
import { get, route } from "../lib/api.js";
import { refresh, useResource } from "../lib/hooks.js";
import { setParams } from "../lib/router.js";
import { loaded } from "../parts/states.js";

/** The bulk replay that was started from this page. @param {{id: string}} props */
export function StartedBulk({ id }) {
  /** @type {import("../lib/hooks.js").Resource<Bulk>} */
  const bulk = useResource(() => get(route`/replays/${id}`), id, () => PROGRESS_MS);
  // The incidents below must not still count the runs of one that has finished.
  useEffect(() => void refresh(), [bulk.data?.status === "done"]);
  return html`
    <section class="card panel bulk" id="bulk">
      ${loaded(bulk, (found) => html`<${Progress} bulk=${found}><button class="button small" onClick=${() => setParams({ bulk: "" })}>Hide</button><//>`)}
    </section>`;
}
