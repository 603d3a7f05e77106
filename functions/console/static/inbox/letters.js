import { html, useState } from "../vendor/htm-preact.mjs";
import { loadDetail } from "../run/load.js";
import { get, remove, route } from "../lib/api.js";
import { useAction, useTitle } from "../lib/hooks.js";
import { runPage } from "../lib/router.js";
import { Dialog } from "../parts/dialog.js";
import { Icon } from "../parts/icon.js";
import { usePages } from "../parts/pager.js";
import { Empty, loaded, Problem } from "../parts/states.js";
import { Badge, Cause } from "../parts/status.js";
import { Ago } from "../parts/time.js";
import { Value } from "../parts/value.js";
import { ReplayDialog } from "../replay/dialog.js";

/** @param {{letter: DeadLetter, onReplay: () => Promise<void>, onDismiss: () => void}} props */
function Letter({ letter, onReplay, onDismiss }) {
  const action = useAction();
  const { error } = letter;
  return html`
    <li class="letter">
      <div class="stack">
        <div class="row">
          <h2 class="lead"><a class="step-name" href=${runPage(letter.run, letter.step)}>${letter.workflow}${letter.step && ` › ${letter.step}`}</a></h2>
          ${error && html`<${Cause} failure=${error} />`}
          ${error?.in_doubt && html`<${Badge} tone="warn" icon="question">May have been applied<//>`}
          <span class="muted"><${Ago} time=${letter.created_at} /></span>
        </div>
        ${letter.reason !== error?.message && html`<p class="text">${letter.reason}</p>`}
        ${error && html`<p class="message">${error.message}</p>`}
        ${letter.data !== null && html`<details class="more"><summary>Data</summary><${Value} label="Data" value=${letter.data} run=${letter.run} /></details>`}
        <${Problem} error=${action.error} />
      </div>
      <div class="row">
        <button class="button" onClick=${onDismiss}>Dismiss</button>
        <button class="button" aria-busy=${action.busy} onClick=${() => action.run(onReplay)}><${Icon} name="replay" />Replay the run</button>
      </div>
    </li>`;
}

/** The open dead letters, of one run or of all. @param {{run?: string}} props */
export function LetterList({ run }) {
  /** @type {ReturnType<typeof usePages<DeadLetter>>} */
  const { page, pager } = usePages("/dead-letters", { run }, { size: 25, every: 3000 });
  const [dismissing, setDismissing] = useState(/** @type {DeadLetter | null} */ (null));
  const [replaying, setReplaying] = useState(/** @type {{run: Run, detail: import("../run/load.js").Detail} | null} */ (null));

  /** @param {DeadLetter} letter */
  async function openReplay(letter) {
    /** @type {Run} */
    const found = await get(route`/runs/${letter.run}`);
    setReplaying({ run: found, detail: await loadDetail(found, new Map()) });
  }

  return html`
    ${loaded(page, ({ items }) => html`
      <div class="card">
        ${items.length === 0 && html`
          <${Empty} icon="inbox" title="No dead letters">A failure that a run carried on past is kept here until it is replayed or dismissed.<//>`}
        <ul class="entries">
          ${items.map((letter) => html`<${Letter} key=${letter.id} letter=${letter} onReplay=${() => openReplay(letter)} onDismiss=${() => setDismissing(letter)} />`)}
        </ul>
      </div>`)}
    ${pager}
    ${replaying && html`<${ReplayDialog} ...${replaying} onClose=${() => setReplaying(null)} />`}
    ${dismissing && html`
      <${Dialog} title="Dismiss this dead letter?" submit="Dismiss it" danger onSubmit=${() => remove(route`/dead-letters/${dismissing.id}`)} onClose=${() => setDismissing(null)}>
        <p class="text">${dismissing.reason}</p>
        <p class="muted">It leaves this list for good, and nothing is run again.</p>
      <//>`}`;
}

export function DeadLetters() {
  useTitle("Dead letters");
  return html`
    <div class="heading"><div><h1>Dead letters</h1><p class="muted">Failures that are kept until someone deals with them.</p></div></div>
    <${LetterList} />`;
}
