// What the Inspector reads of a run. It costs a few requests, however many items the run has.
import { get, list, post, route } from "../lib/api.js";
import { byItem } from "../lib/kinds.js";
import { bodyOf, definitionOf, indexSteps, pathOf } from "../lib/plan.js";
import { isOpen } from "../parts/status.js";

/**
 * @typedef {object} Entry a step of the run, or of a run that it called
 * @property {string} path as a replay names it: `call/step` in a called run
 * @property {string} run
 * @property {Step} step
 * @property {StepNode | undefined} node missing if the definition no longer has the step
 * @property {Run} [called] the run that a call started
 *
 * @typedef {{calls: number, partial: boolean}} Budget
 *
 * @typedef {object} Detail
 * @property {Workflow} workflow
 * @property {Map<string, import("../lib/plan.js").Placed>} plan
 * @property {Entry[]} entries the steps outside foreach items, and those of the first items that went wrong or that wait
 * @property {boolean} partial whether there are more failed steps or called runs than were read
 * @property {boolean} unfinished whether a replay from the failure has anything to run
 * @property {Map<string, Step>} records by path: those, and the steps of the items shown
 * @property {Map<string, number>} items the item shown of each foreach
 */

const MOST_STEPS = 1000;
const MOST_FAILED_STEPS = 50;
const MOST_WHOLE_ITEMS = 5;
const MOST_WAITING_STEPS = 4;
const MOST_CALLS = 8;
export const TROUBLE = "failed,unknown";

/** @param {string} run @param {import("../lib/api.js").Query} query @param {number} count @returns {Promise<Page<Step>>} */
const steps = (run, query, count) => list(route`/runs/${run}/steps`, query, count);

/**
 * The steps that went wrong in a foreach's items and, for the first of those items, what they had done before.
 * @param {string} run @param {Step} loop @param {Counts} counts @param {StepNode | undefined} node @param {Budget} budget
 */
async function troubleIn(run, loop, counts, node, budget) {
  const body = bodyOf(node);
  const mayHide = body.some((inner) => inner.on_failure.length > 0 || inner.foreach);
  if (counts.failed + counts.cancelled === 0 && !mayHide) return [];
  if (isLongAndRunning(loop)) {
    budget.partial ||= counts.failed > 0;
    return [];
  }
  /** @type {Page<Step>} */
  const { items, next } = await get(route`/runs/${run}/steps`, { foreach: loop.path, status: `${TROUBLE},cancelled`, limit: MOST_FAILED_STEPS });
  const itemOf = (/** @type {Step} */ { path }) => path.slice(0, path.indexOf("]") + 1);
  const troubled = body.length > 1 ? [...new Set(items.map(itemOf))] : [];
  const whole = await Promise.all(troubled.slice(0, MOST_WHOLE_ITEMS).map((item) => steps(run, { foreach: item, scope: "top" }, MOST_STEPS)));
  budget.partial ||= next !== null || troubled.length > MOST_WHOLE_ITEMS;
  return distinct([...whole.flatMap((page) => page.items), ...items]);
}

/** The first steps that wait within a loop. @param {Run} run @param {Step} loop @param {Counts} counts */
async function waitingIn(run, loop, { total }) {
  if (!isOpen(loop) || total === 0 || (byItem(loop) && isLongAndRunning(loop) && run.status !== "waiting")) return [];
  /** @type {Page<Step>} */
  const { items } = await get(route`/runs/${run.id}/steps`, { foreach: byItem(loop) ? loop.path : `${loop.path}[${total - 1}]`, status: "waiting", limit: MOST_WAITING_STEPS });
  return items;
}

/** Steps in their order, each once. @param {Step[]} found */
const distinct = (found) => [...new Map(found.map((step) => [step.path, step])).values()];

/** Finding the failed items of a foreach that still runs means reading them all, which is too dear to poll. @param {Step} loop */
export const isLongAndRunning = (loop) => isOpen(loop) && (loop.counts?.total ?? 0) > 200;

/** @param {Run} run @param {string} prefix @param {Budget} budget @returns {Promise<Entry[]>} */
async function entriesOf(run, prefix, budget) {
  const [workflow, top] = await Promise.all([definitionOf(run), steps(run.id, { scope: "top" }, MOST_STEPS)]);
  const plan = indexSteps(workflow.steps);

  /** @param {Step} step @returns {Promise<Entry[]>} */
  async function expand(step) {
    const entry = { path: prefix + step.path, run: run.id, step, node: plan.get(step.id)?.node };
    if (!step.called_run) return [entry];
    /** @type {Run | null} A called run may have passed its retention. */
    const called = budget.calls-- > 0 ? await get(route`/runs/${step.called_run}`).catch(() => null) : null;
    budget.partial ||= !called;
    if (!called) return [entry];
    return [{ ...entry, called }, ...(await entriesOf(called, `${entry.path}/`, budget))];
  }

  const groups = await Promise.all(top.items.map(async (step) => {
    const within = step.counts ? await Promise.all([troubleIn(run.id, step, step.counts, plan.get(step.id)?.node, budget), waitingIn(run, step, step.counts)]) : [];
    return (await Promise.all([step, ...distinct(within.flat())].map(expand))).flat();
  }));
  return groups.flat();
}

/** A run that succeeded may still hold failed items. @param {Run} run @param {Entry[]} entries @param {boolean} partial */
async function isUnfinished(run, entries, partial) {
  if (run.status !== "succeeded" || entries.some(({ step }) => step.counts?.failed && !step.absorbed)) return true;
  // A preview can take seconds, so it is asked only about what has not been read.
  const hides = (/** @type {Entry} */ { step, node, called }) =>
    (step.counts ? bodyOf(node).some((inner) => inner.calls || (partial && inner.foreach)) : step.called_run && !called);
  if (!entries.some(hides)) return false;
  /** @type {Preview | null} Refused if the run has been replayed meanwhile. */
  const preview = await post(route`/runs/${run.id}/replay`, { preview: true }).catch(() => null);
  return preview?.refusal !== "nothing_to_run";
}

/** @param {Run} run @param {Map<string, number>} wanted the items that the reader has chosen @returns {Promise<Detail>} */
export async function loadDetail(run, wanted) {
  const budget = { calls: MOST_CALLS, partial: false };
  const entries = await entriesOf(run, "", budget);
  const workflow = await definitionOf(run);
  const plan = indexSteps(workflow.steps);
  const records = new Map(entries.filter((entry) => entry.run === run.id).map(({ step }) => [step.path, step]));
  /** @type {Map<string, number>} */
  const items = new Map();

  for (const [id, placed] of plan) {
    const path = pathOf(placed, items);
    const total = records.get(path)?.counts?.total;
    if (!total) continue;
    const firstFailed = [...records.values()].find((step) => step.path.startsWith(`${path}[`) && step.error && !step.absorbed)?.path
      ?? [...records.keys()].find((other) => other.startsWith(`${path}[`));
    // A repeat stands where its last round does.
    const telling = !byItem(placed.node) ? total - 1 : firstFailed ? parseInt(firstFailed.slice(path.length + 1), 10) : 0;
    const index = Math.min(wanted.get(id) ?? telling, total - 1);
    items.set(id, index);
    for (const step of (await steps(run.id, { foreach: `${path}[${index}]`, scope: "top" }, MOST_STEPS)).items) records.set(step.path, step);
  }
  return { workflow, plan, entries, partial: budget.partial, unfinished: await isUnfinished(run, entries, budget.partial), records, items };
}
