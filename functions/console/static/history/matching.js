import { html, useState } from "../vendor/htm-preact.mjs";
import { BulkCancelDialog } from "../bulk/cancel.js";
import { BulkReplayDialog } from "../bulk/replay.js";
import { Icon } from "../parts/icon.js";
import { isOpen } from "../parts/status.js";
import { chosenFilters, toQuery } from "./filters.js";

/** What can be done to all the runs that the filters match. */
export function Matching() {
  const [dialog, setDialog] = useState(/** @type {View} */ (null));
  const close = () => setDialog(null);
  const { status } = chosenFilters();
  // Runs that start after the preview are spared.
  const selection = () => ({ until: new Date().toISOString(), ...toQuery(chosenFilters()) });
  const replay = () => setDialog(html`<${BulkReplayDialog} selection=${{ ...selection(), status: undefined }} onClose=${close} />`);
  const cancel = () => setDialog(html`<${BulkCancelDialog} selection=${selection()} onClose=${close} />`);
  return html`
    <div class="row">
      <a href="/">Clear the filters</a>
      ${(!status || isOpen({ status })) && html`<button class="button" onClick=${cancel}><${Icon} name="stop" />Cancel the open ones</button>`}
      ${(!status || status === "failed") && html`<button class="button" onClick=${replay}><${Icon} name="replay" />Replay the failed ones</button>`}
    </div>
    ${dialog}`;
}
