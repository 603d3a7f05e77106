// What can be done to a run as a whole.
import { html, useState } from "../vendor/htm-preact.mjs";
import { post, remove, route } from "../lib/api.js";
import { runPage } from "../lib/router.js";
import { Dialog } from "../parts/dialog.js";
import { Icon } from "../parts/icon.js";
import { isOpen } from "../parts/status.js";

/** @typedef {{run: Run, onClose: () => void, onErased: () => void}} Asking */

/** @param {Asking} props */
function Cancel({ run, onClose }) {
  return html`
    <${Dialog} title="Cancel this run?" submit="Cancel the run" danger onSubmit=${() => post(route`/runs/${run.id}/cancel`)} onClose=${onClose}>
      <p>No further step or retry starts. Steps in flight finish and are recorded, and open approvals and called runs are cancelled.</p>
      <p class="muted">Cancelling undoes nothing that has happened. You can replay the run later.</p>
    <//>`;
}

/** @param {Asking} props */
function Dismiss({ run, onClose }) {
  return html`
    <${Dialog} title="Dismiss this run?" submit="Dismiss the run" onSubmit=${() => post(route`/runs/${run.id}/dismiss`)} onClose=${onClose}>
      <p>It leaves its incident. It stays failed, and you can still replay it.</p>
      <p class="muted">A write in doubt no longer keeps it past its retention.</p>
    <//>`;
}

/** @param {Asking} props */
function Erase({ run, onClose, onErased }) {
  const caller = run.trigger.kind === "call" && run.trigger.run;
  return html`
    <${Dialog} title="Erase this run?" submit="Erase for good" danger onSubmit=${() => remove(route`/runs/${run.id}`).then(onErased)} onClose=${onClose}>
      <p>
        This erases the run <code>${run.id}</code> of ${run.workflow}, the runs that it called and its error handlers' runs, with their values, files, logs, labels,
        events and dead letters. <b>It cannot be taken back.</b>
      </p>
      <p class="muted">What it wrote to services and to memory stays.</p>
      ${caller && html`<p>While <a href=${runPage(caller)}>the run that called it</a> is kept, it can only be erased with that.</p>`}
    <//>`;
}

/** @param {{run: Run, onReplay?: () => void, onErased: () => void}} props */
export function RunActions({ run, onReplay, onErased }) {
  const [asking, setAsking] = useState(/** @type {{Question: (props: Asking) => View} | null} */ (null));
  /** The keys keep a button from turning into another under the focus. @param {(props: Asking) => View} Question @param {string} icon @param {string} label */
  const asks = (Question, icon, label) => html`<button key=${label} class="button" onClick=${() => setAsking({ Question })}><${Icon} name=${icon} />${label}</button>`;
  return html`
    <div class="row">
      ${isOpen(run) ? asks(Cancel, "stop", "Cancel run") : [
        run.status === "failed" && !run.dismissed_by && asks(Dismiss, "tick", "Dismiss run"),
        asks(Erase, "close", "Erase"),
        html`<button key="replay" class="button" disabled=${!onReplay} onClick=${onReplay}><${Icon} name="replay" />Replay options</button>`,
      ]}
    </div>
    ${asking && html`<${asking.Question} run=${run} onErased=${onErased} onClose=${() => setAsking(null)} />`}`;
}
