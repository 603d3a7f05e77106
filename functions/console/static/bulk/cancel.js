import { html } from "../vendor/htm-preact.mjs";
import { post } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { Dialog } from "../parts/dialog.js";
import { tell } from "../parts/notice.js";
import { loaded } from "../parts/states.js";
import { Selected } from "./selection.js";

/** Previews and cancels many open runs. @param {{selection: import("./selection.js").Selection, onClose: () => void}} props */
export function BulkCancelDialog({ selection, onClose }) {
  /** @type {import("../lib/hooks.js").Resource<Cancellation>} */
  const preview = useResource(() => post("/cancellations", { ...selection, preview: true }), selection);
  const amount = `${preview.data?.more ? "at least " : ""}${plural(preview.data?.total ?? 0, "run")}`;

  async function cancel() {
    let cancelled = 0;
    for (let more = true; more; ) {
      /** @type {Cancellation} */
      const done = await post("/cancellations", selection);
      cancelled += done.total;
      more = done.more;
    }
    tell(`Cancelled ${plural(cancelled, "run")}.`);
  }

  return html`
    <${Dialog} title="Cancel open runs" submit="Cancel ${amount}" danger disabled=${!preview.data?.total} onSubmit=${cancel} onClose=${onClose}>
      <p>Every queued, running or waiting run that matches is cancelled, listed or not. What a run has written stays.</p>
      <${Selected} selection=${selection} />
      <div aria-live="polite">${loaded(preview, () => html`<p class="lead">Preview: ${amount} would be cancelled</p>`)}</div>
    <//>`;
}
