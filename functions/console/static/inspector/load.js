// What the Inspector reads of a run. It costs a few requests, however many items the run has.
import { get, list, route } from "../lib/api.js";
import { definitionOf, indexSteps, pathOf } from "../lib/plan.js";

/**
 * @typedef {object} Entry a step of the run, or of a run that it called
 * @property {string} path as a replay names it: `call/step` in a called run
 * @property {string} run
 * @property {Step} step
 * @property {StepNode | undefined} node missing if the definition no longer has the step
 *
 * @typedef {object} Detail
 * @property {Workflow} workflow
 * @property {Map<string, import("../lib/plan.js").Placed>} plan
 * @property {Entry[]} entries the steps outside foreach items, and the first failed steps within them
 * @property {boolean} partial whether there are more failed steps or called runs than were read
 * @property {Map<string, Step>} records by path: those, and the steps of the items shown
 * @property {Map<string, number>} items the item shown of each foreach
 */

const MOST_STEPS = 1000;
const MOST_FAILED_ITEMS = 50;
const MOST_CALLS = 8;
export const TROUBLE = "failed,unknown";

/** @param {string} run @param {import("../lib/api.js").Query} query @param {number} count @returns {Promise<Page<Step>>} */
const steps = (run, query, count) => list(route`/runs/${run}/steps`, query, count);

/** @param {Run} run @param {string} prefix @param {{calls: number, partial: boolean}} budget @returns {Promise<Entry[]>} */
async function entriesOf(run, prefix, budget) {
  const [workflow, top] = await Promise.all([definitionOf(run), steps(run.id, { scope: "top" }, MOST_STEPS)]);
  const plan = indexSteps(workflow.steps);

  /** @param {Step} step @returns {Promise<Entry[]>} */
  async function expand(step) {
    const entries = [{ path: prefix + step.path, run: run.id, step, node: plan.get(step.id)?.node }];
    if (!step.called_run) return entries;
    /** @type {Run | null} A called run may have passed its retention. */
    const called = budget.calls-- > 0 ? await get(route`/runs/${step.called_run}`).catch(() => null) : null;
    budget.partial ||= !called;
    return called ? [...entries, ...(await entriesOf(called, `${prefix}${step.path}/`, budget))] : entries;
  }

  const groups = await Promise.all(top.items.map(async (step) => {
    const failed = step.counts?.failed ? await steps(run.id, { foreach: step.path, status: TROUBLE }, MOST_FAILED_ITEMS) : { items: [], next: null };
    budget.partial ||= failed.items.length === MOST_FAILED_ITEMS;
    return (await Promise.all([step, ...failed.items].map(expand))).flat();
  }));
  return groups.flat();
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
    if (!records.get(path)?.counts?.total) continue;
    const firstFailed = [...records.keys()].find((other) => other.startsWith(`${path}[`));
    const index = wanted.get(id) ?? (firstFailed ? parseInt(firstFailed.slice(path.length + 1), 10) : 0);
    items.set(id, index);
    for (const step of (await steps(run.id, { foreach: `${path}[${index}]`, scope: "top" }, MOST_STEPS)).items) records.set(step.path, step);
  }
  return { workflow, plan, entries, partial: budget.partial, records, items };
}

/** Whether a write may have happened although its step did not succeed. @param {Step} step */
export function isInDoubt(step) {
  if (step.status === "unknown") return true;
  if (step.status === "failed") return Boolean(step.error?.in_doubt);
  return step.status !== "succeeded" && step.status !== "undone" && step.attempts.some((attempt) => attempt.error?.in_doubt);
}
