// What is wrong now, whatever the list of runs below it shows.
import { html, useState } from "../vendor/htm-preact.mjs";
import { BulkReplayDialog } from "../bulk/replay.js";
import { list, withQuery } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { useKept } from "../lib/place.js";
import { workflowPage } from "../lib/router.js";
import { Icon } from "../parts/icon.js";
import { PauseButton } from "../parts/pause.js";
import { loaded } from "../parts/states.js";
import { Status } from "../parts/status.js";
import { Steady } from "../parts/steady.js";
import { ServiceRow } from "../services/service.js";
import { DismissDialog, IncidentRow, nameOf, selectionOf } from "./incident.js";

const SHOWN_AT_FIRST = 6;
const MOST_READ = 1000;

/** @typedef {{key: string, Row: unknown, props: unknown}} Trouble a row, and the component that draws it */

/** @template P @param {string} key @param {(props: P & {gone: boolean}) => View} Row @param {P} props @returns {Trouble} */
const trouble = (key, Row, props) => ({ key, Row, props });

async function load() {
  /** @type {[Page<Service>, Page<WorkflowSummary>, Page<Incident>]} */
  const [services, workflows, incidents] = await Promise.all([list("/services", {}, MOST_READ), list("/workflows", {}, MOST_READ), list("/incidents", {}, MOST_READ)]);
  return { services: services.items.filter(({ state }) => state !== "up"), paused: workflows.items.filter(({ paused }) => paused), incidents };
}

/** @param {{name: string, gone: boolean}} props */
function PausedRow({ name, gone }) {
  return html`
    <li class=${gone ? "gone" : ""}>
      <span><${Status} status="paused" /></span>
      <div>
        <a class="step-name" href=${workflowPage(name)}>${name}</a>
        <p class="facts"><span>The workflow's new runs <a href=${withQuery("/", { workflow: name, status: "queued" })}>are queued</a></span></p>
      </div>
      <div class="row actions"><${PauseButton} kind="workflow" name=${name} verb="resume" /></div>
    </li>`;
}

/** @param {{workflow: string, disturbed: boolean}} props `disturbed` while the first row waits for the pointer to leave */
function Calm({ workflow, disturbed }) {
  return html`
    <p class="card calm ${disturbed ? "bad" : "good"}" id="failures">
      <${Icon} name=${disturbed ? "warning" : "check"} />${disturbed ? "Something has gone wrong." : `Nothing is wrong now${workflow && ` with ${workflow}`}.`}
    </p>`;
}

/** @param {{workflow: string}} props a workflow narrows it to its own incidents */
export function WrongNow({ workflow }) {
  const state = useResource(load, "wrong", () => 3000);
  const [all, setAll] = useKept("all troubles", false);
  const [dialog, setDialog] = useState(/** @type {View} */ (null));
  const close = () => setDialog(null);

  /** @param {Incident} incident */
  const ofIncident = (incident) => trouble(`incident ${nameOf(incident)}`, IncidentRow, {
    incident,
    onReplay: () => setDialog(html`<${BulkReplayDialog} selection=${selectionOf(incident)} onClose=${close} />`),
    onDismiss: () => setDialog(html`<${DismissDialog} incident=${incident} onClose=${close} />`),
  });

  /** @param {Awaited<ReturnType<typeof load>>} found */
  function show({ services, paused, incidents: { items, next } }) {
    const incidents = items.filter((incident) => !workflow || incident.workflow === workflow).sort((a, b) => b.runs - a.runs);
    const failed = incidents.reduce((sum, { runs }) => sum + runs, 0);
    const troubles = [
      ...services.map((service) => trouble(`service ${service.name}`, ServiceRow, { service })),
      ...paused.filter(({ name }) => !workflow || name === workflow).map(({ name }) => trouble(`workflow ${name}`, PausedRow, { name })),
      ...incidents.map(ofIncident),
    ];
    const total = failed > 0 && `${next ? "At least " : ""}${plural(failed, "failed run")} in ${plural(incidents.length, "incident")}`;
    /** @param {import("../parts/steady.js").Row<Trouble>[]} rows */
    function card(rows) {
      if (rows.length === 0) return html`<${Calm} workflow=${workflow} disturbed=${troubles.length > 0} />`;
      const folded = rows.filter(({ item }) => item.Row === IncidentRow).slice(SHOWN_AT_FIRST).length;
      return html`
        <section class="card" id="failures">
          <h2 class="card-title">Wrong now${workflow && ` with ${workflow}`} <small class="muted">${total}</small></h2>
          <ul class="groups">
            ${rows.slice(0, rows.length - (all ? 0 : folded)).map(({ item: { key, Row, props }, gone }) => html`<${Row} key=${key} ...${props} gone=${gone} />`)}
          </ul>
          ${folded > 0 && html`
            <div class="row pager padded">
              <button class="button small" onClick=${() => setAll(!all)}>${all ? "Show only the largest" : `Show ${plural(folded, "more incident")}`}</button>
            </div>`}
        </section>`;
    }
    return html`<${Steady} items=${troubles} scope=${workflow} keyOf=${(/** @type {Trouble} */ { key }) => key} show=${card} />`;
  }

  return html`${loaded(state, show)}${dialog}`;
}
