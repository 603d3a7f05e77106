// Finding one's way in a workflow's definition, and in the paths of its steps.
import { get, route } from "./api.js";
import { fieldOf } from "./json.js";
import { isLoop, loadKinds } from "./kinds.js";

/** @typedef {{node: StepNode, loops: string[]}} Placed a step, and the foreach steps around it from the outside in */

/** Every step by id, in plan order. @param {StepNode[]} steps @param {string[]} loops @param {Map<string, Placed>} found */
export function indexSteps(steps, loops = [], found = new Map()) {
  for (const node of steps) {
    found.set(node.id, { node, loops });
    for (const branch of node.branches) indexSteps(branch.steps, isLoop(node) ? [...loops, node.id] : loops, found);
    for (const edge of node.on_failure) indexSteps(edge.steps, loops, found);
  }
  return found;
}

/** Every step in a foreach's body, at any depth. @param {StepNode | undefined} node */
export const bodyOf = (node) => [...indexSteps(node?.branches[0]?.steps ?? []).values()].map((placed) => placed.node);

/** `send` for `notify[3].send`. @param {string} path */
export const idOf = (path) => path.slice(path.lastIndexOf(".") + 1);

/** The item of each foreach that a path lies in. @param {string} path */
export const itemsOf = (path) => new Map([...path.matchAll(/(\w+)\[(\d+)\]/g)].map(([, id, index]) => [id, Number(index)]));

/** `notify[…].send` for `notify[3].send`, as a preview writes it. @param {string} path */
export const inAnyItem = (path) => path.replaceAll(/\[\d+\]/g, "[…]");

/** Puts together the paths of a step that is in more than three items, and leaves the others alone. @param {Iterable<string>} paths */
export function acrossItems(paths) {
  /** @type {Map<string, string[]>} */
  const groups = new Map();
  for (const path of paths) groups.set(inAnyItem(path), [...(groups.get(inAnyItem(path)) ?? []), path]);
  return [...groups.values()].flatMap((same) => (same.length > 3 ? [same] : same.map((path) => [path])));
}

/** @param {Placed} placed @param {Map<string, number>} items */
export const pathOf = ({ node, loops }, items) => loops.map((id) => `${id}[${items.get(id) ?? 0}].`).join("") + node.id;

/** Whether a step changes something outside, or might until it has been sent. @param {StepNode} node @param {Step} [step] */
export const isWrite = (node, step) => (step?.effect?.mode ?? node.action?.idempotency.mode ?? "safe") !== "safe";

/** The failures that an edge takes. @param {Edge} edge */
export const takes = ({ when, not_in_doubt: sure }) => when.join(", ") + (sure ? ", if not in doubt" : "");

/** An expression without its braces. @param {unknown} source */
export const bare = (source) => (typeof source === "string" ? source.replace(/^\s*\$\{\{\s*(.*?)\s*\}\}\s*$/s, "$1") : JSON.stringify(source));

/** What a step does, in a few words. @param {StepNode} node */
export function summary(node) {
  const url = fieldOf(node.settings, "url") ?? fieldOf(node.settings, "path");
  if (node.kind === "http" && typeof url === "string") {
    const path = url.replace(/^(\$\{\{.*?\}\}|https?:\/\/[^/]*)(?=\/)/, "").replaceAll(/\$\{\{.*?\}\}/g, "…");
    const method = String(fieldOf(node.settings, "method") ?? "GET");
    return [method.includes("${{") ? "HTTP" : method.toUpperCase(), fieldOf(node.settings, "service"), path].filter(Boolean).join(" ");
  }
  const detail = node.calls ?? node.action?.uses ?? fieldOf(node.settings, "event") ?? (node.action ? fieldOf(node.settings, "op") : "");
  return `${node.kind} ${detail ?? ""}`.trim();
}

/** @type {Map<string, Workflow>} A version never changes. */
const versions = new Map();

/** The definition that a run's latest execution follows. @param {Run} run @returns {Promise<Workflow>} */
export async function definitionOf(run) {
  await loadKinds();
  const key = `${run.workflow}@${run.version}`;
  /** @type {Workflow} */
  const workflow = versions.get(key) ?? (await get(route`/workflows/${run.workflow}`, { version: run.version }));
  versions.set(key, workflow);
  return workflow;
}
