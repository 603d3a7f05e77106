import { html, useState } from "../vendor/htm-preact.mjs";
import { Graph } from "../graph/graph.js";
import { ApiError, get, route } from "../lib/api.js";
import { useResource, useTitle } from "../lib/hooks.js";
import { idOf, itemsOf, pathOf } from "../lib/plan.js";
import { param, setParams } from "../lib/router.js";
import { loaded, Missing } from "../parts/states.js";
import { isOpen } from "../parts/status.js";
import { ReplayDialog } from "../replay/dialog.js";
import { RunActions } from "./actions.js";
import { Heading } from "./heading.js";
import { loadDetail } from "../run/load.js";
import { revealPanel } from "./link.js";
import { NextMove } from "./next.js";
import { Outcome } from "./outcome.js";
import { RunRecord } from "./record.js";
import { StepPanel } from "./step.js";
import { Writes } from "./writes.js";

const MOST_LETTERS = 20;

/** How often to look again. @param {Run} run */
const paceOf = ({ status }) => (status === "running" ? 1000 : 3000);

/** It stays the step of interest while a replay mends it. @param {Run} run */
const lastFailed = (run) => run.executions.findLast((execution) => execution.error?.step)?.error?.step;

/** The step that is open until the reader picks one. @param {Run} run @param {import("../run/load.js").Detail} detail */
function telling(run, detail) {
  const steps = detail.entries.filter((entry) => entry.run === run.id).map((entry) => entry.step);
  const step = steps.findLast(isOpen) ?? steps.find((other) => other.counts?.failed) ?? steps.find((other) => other.absorbed) ?? steps.at(-1);
  return (run.status === "waiting" ? undefined : lastFailed(run)) ?? step?.path ?? detail.workflow.steps[0].id;
}

/** Whether the step's panel is under the graph, as on a phone, and not beside it. */
function isStacked() {
  const [graph, panel] = [".graph-card", "#step"].map((part) => document.querySelector(part)?.getBoundingClientRect().left);
  return graph === panel;
}

/** @param {{run: Run, onErased: () => void}} props */
function Inspected({ run, onErased }) {
  const [replaying, setReplaying] = useState(false);
  const chosen = param("step");
  const wanted = new Map([...itemsOf(param("item")), ...itemsOf(chosen || (lastFailed(run) ?? ""))]);
  const version = `${run.status} ${run.executions.length}`;
  // Steps in flight still finish after a run has been cancelled.
  const busy = (/** @type {import("../run/load.js").Detail} */ { entries }) => isOpen(run) || entries.some(({ step }) => step.status === "running");
  const resource = useResource(() => loadDetail(run, wanted), `${version} ${[...wanted]}`, (detail) => (busy(detail) ? paceOf(run) : 0));
  /** @type {import("../lib/hooks.js").Resource<Page<DeadLetter>>} */
  const { data: letters } = useResource(() => get("/dead-letters", { run: run.id, limit: MOST_LETTERS }), version, () => 10000);

  return html`
    <${Heading} run=${run}><${RunActions} run=${run} onReplay=${resource.data && (() => setReplaying(true))} onErased=${onErased} /><//>
    ${loaded(resource, (detail) => {
      const path = chosen || telling(run, detail);
      const records = (/** @type {StepNode} */ node) => detail.records.get(pathTo(node.id));
      const pathTo = (/** @type {string} */ id) => pathOf(/** @type {import("../lib/plan.js").Placed} */ (detail.plan.get(id)), detail.items);
      // Whoever has begun to read a step keeps it, however the run moves on.
      const keep = () => chosen || setParams({ step: path });
      /** @param {string} id */
      function select(id) {
        setParams({ step: pathTo(id) });
        if (isStacked()) revealPanel();
      }
      return html`
        <div class="verdict">
          <${Outcome} run=${run} detail=${detail} letters=${letters} />
          <${Writes} run=${run} detail=${detail} />
          <${NextMove} run=${run} detail=${detail} busy=${busy(detail)} onOptions=${() => setReplaying(true)} />
        </div>
        <div class="split">
          <section class="card graph-card" aria-label="Workflow graph">
            <${Graph} steps=${detail.workflow.steps} records=${records} items=${detail.items} selected=${idOf(path)} onSelect=${select} />
          </section>
          <section class="card panel" id="step" aria-labelledby="step-title" onPointerDown=${keep} onKeyDown=${keep}>
            <${StepPanel} key=${path} run=${run} path=${path} step=${detail.records.get(path)} plan=${detail.plan}
              loading=${!resource.fresh} />
          </section>
        </div>
        <${RunRecord} run=${run} detail=${detail} letters=${letters} version=${`${version} ${busy(detail)}`} />
        ${replaying && html`<${ReplayDialog} run=${run} detail=${detail} onClose=${() => setReplaying(false)} />`}`;
    })}`;
}

/** The Run Inspector. @param {{name: string}} props */
export function Inspector({ name: id }) {
  /** @type {import("../lib/hooks.js").Resource<Run>} */
  const run = useResource(() => get(route`/runs/${id}`), id, paceOf);
  const [erased, setErased] = useState(false);
  useTitle(run.data ? `${run.data.workflow}: ${run.data.status}` : "Run");
  if (erased) return html`<${Missing} title="Run erased">Nothing is left of the run <code>${id}</code>.<//>`;
  if (run.error instanceof ApiError && run.error.code === "not_found") {
    return html`<${Missing} title="No such run">There is no run <code>${id}</code>. It may have passed its retention, or been erased.<//>`;
  }
  return loaded(run, (found) => html`<${Inspected} run=${found} onErased=${() => setErased(true)} />`);
}
