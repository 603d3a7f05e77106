// What can be done to several dead letters at once.
import { html } from "../vendor/htm-preact.mjs";
import { ApiError, get, remove, route } from "../lib/api.js";
import { capital, plural, shortId, where } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { Dialog } from "../parts/dialog.js";
import { tell } from "../parts/notice.js";
import { loaded } from "../parts/states.js";
import { previewReplay } from "../replay/preview.js";
import { startReplay } from "../replay/start.js";

/** @typedef {{letters: DeadLetter[], onClose: () => void}} Props */

/** @param {Props} props */
export function DismissLetters({ letters, onClose }) {
  const amount = plural(letters.length, "dead letter");
  async function dismiss() {
    for (const { id } of letters) {
      await remove(route`/dead-letters/${id}`).catch((error) => {
        // Someone else has closed it, or an earlier try of this dialog has.
        if (!(error instanceof ApiError && error.code === "not_found")) throw error;
      });
    }
    tell(`Dismissed ${letters.length === 1 ? `the dead letter of ${where(letters[0])}` : amount}.`);
  }
  return html`
    <${Dialog} title="Dismiss ${amount}?" submit="Dismiss ${letters.length === 1 ? "it" : "them"}" danger onSubmit=${dismiss} onClose=${onClose}>
      <p>A dismissed dead letter leaves this list for good, and nothing is run again.</p>
      <ul class="stack" tabindex="0">${letters.map((letter) => html`<li key=${letter.id}><b>${where(letter)}</b> <span class="muted text">${letter.reason}</span></li>`)}</ul>
    <//>`;
}

/** @param {string} id */
async function previewOf(id) {
  /** @type {Run} */
  const run = await get(route`/runs/${id}`);
  // The number makes the API refuse if someone else has replayed the run since this preview.
  const request = { execution: run.executions.length };
  try {
    const preview = await previewReplay(run, request);
    return { run, request, steps: preview.run.length, obstacle: preview.refusal && `its own page says what it needs (${preview.refusal})` };
  } catch (error) {
    if (error instanceof ApiError && error.refused) return { run, request, steps: 0, obstacle: error.message };
    throw error;
  }
}

/** @param {Run} run */
const runName = ({ workflow, id }) => `${workflow} ${shortId(id)}`;

/** Replays each run of the letters once, from its failure. @param {Props} props */
export function ReplayLetters({ letters, onClose }) {
  const previews = useResource(() => Promise.all([...new Set(letters.map(({ run }) => run))].map(previewOf)), letters);
  const ready = previews.data?.filter(({ obstacle }) => !obstacle) ?? [];
  async function replay() {
    /** @type {string[]} */
    const faults = [];
    for (const { run, request } of ready) {
      await startReplay(run, request).catch((error) => faults.push(`${runName(run)}: ${capital(error.message)}`));
    }
    tell([`Started ${plural(ready.length - faults.length, "replay")}.`, ...faults].join("\n"), faults.length > 0 ? "warn" : "good");
  }
  return html`
    <${Dialog} title="Replay the runs of ${plural(letters.length, "dead letter")}" submit="Replay ${plural(ready.length, "run")}"
      disabled=${ready.length === 0} onSubmit=${replay} onClose=${onClose}>
      <p>Each run is replayed from its failures, also from those whose dead letters you did not choose.</p>
      ${loaded(previews, (found) => html`
        <ul class="stack" tabindex="0">
          ${found.map(({ run, steps, obstacle }) => html`
            <li key=${run.id}><b>${runName(run)}</b> ${obstacle ? `is left out: ${obstacle}` : `runs ${plural(steps, "step")} again`}.</li>`)}
        </ul>`)}
    <//>`;
}
