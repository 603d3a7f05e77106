import { html, useState } from "../vendor/htm-preact.mjs";
import { advice } from "../lib/advice.js";
import { plural } from "../lib/format.js";
import { idOf } from "../lib/plan.js";
import { runPage } from "../lib/router.js";
import { Icon } from "../parts/icon.js";
import { Badge } from "../parts/status.js";
import { BulkDialog } from "./bulk.js";

/** @typedef {{key: string, workflow: string, step: string, error: Failure, runs: Run[]}} Group */

const SHOWN_AT_FIRST = 4;

/** Called runs are left out: each is replayed through its caller. @param {Run[]} runs */
function groupsOf(runs) {
  /** @type {Map<string, Group>} */
  const groups = new Map();
  for (const run of runs) {
    const { workflow, error } = run;
    if (run.status !== "failed" || !error || run.trigger.kind === "call") continue;
    const step = idOf(error.step ?? "");
    const key = `${workflow} ${step} ${error.category}`;
    const group = groups.get(key) ?? { key, workflow, step, error, runs: [] };
    group.runs.push(run);
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => b.runs.length - a.runs.length || a.key.localeCompare(b.key));
}

/** The failed ones of the listed runs, by step and cause. @param {{runs: Run[], partial: boolean}} props */
export function FailureGroups({ runs, partial }) {
  const [replaying, setReplaying] = useState(/** @type {Group | null} */ (null));
  const [all, setAll] = useState(false);
  const groups = groupsOf(runs);
  return html`
    ${groups.length > 0 && html`
      <section class="card" id="failures">
        <h2 class="card-title">Failures by cause${partial && html` <small class="muted">among the newest ${plural(runs.length, "run")}</small>`}</h2>
        <ul class="groups">
          ${(all ? groups : groups.slice(0, SHOWN_AT_FIRST)).map((group) => {
            const { label, tone, icon } = advice(group.error);
            return html`
              <li key=${group.key}>
                <b class="tally">${plural(group.runs.length, "run")}</b>
                <div>
                  <p class="row">
                    <a class="step-name" href=${runPage(group.runs[0].id)}>${group.workflow}${group.step && ` › ${group.step}`}</a>
                    <code class="chip">${group.error.category}</code><${Badge} tone=${tone} icon=${icon}>${label}<//>
                  </p>
                  <p class="muted cut">${group.error.message}</p>
                </div>
                ${group.error.category === "unknown_outcome"
                  ? html`<a class="button" href=${runPage(group.runs[0].id)}><${Icon} name="question" />Resolve${group.runs.length > 1 && " one"}</a>`
                  : html`<button class="button" onClick=${() => setReplaying(group)}><${Icon} name="replay" />Replay all<span class="unseen"> of ${group.key}</span></button>`}
              </li>`;
          })}
        </ul>
        ${!all && groups.length > SHOWN_AT_FIRST && html`
          <div class="row pager padded"><button class="button small" onClick=${() => setAll(true)}>Show all ${groups.length} causes</button></div>`}
      </section>`}
    ${replaying && html`<${BulkDialog} group=${replaying} onClose=${() => setReplaying(null)} />`}`;
}
