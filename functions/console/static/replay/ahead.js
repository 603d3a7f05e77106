// The API's preview lists only steps that are on record. This finds those that a replay would come to for the first time.

/**
 * @typedef {object} Ahead
 * @property {string[]} paths with `[…]` for the items of a foreach
 * @property {string[]} failing the steps whose failure path is resumed, and then ends in `fail`
 *
 * @typedef {"goes on" | "ends" | "fails"} Exit how a step or a list of steps is left
 */

/**
 * Supposes, as the preview does, that each step that runs succeeds.
 * @param {StepNode[]} steps @param {import("../inspector/load.js").Entry[]} entries
 * @param {(path: string) => boolean} isRetried whether a failed step runs again or is resolved, rather than staying failed
 * @returns {Ahead}
 */
export function ahead(steps, entries, isRetried) {
  const onRecord = new Map(entries.map((entry) => [entry.path, entry]));
  /** @type {Set<string>} */
  const paths = new Set();
  /** @type {string[]} */
  const failing = [];

  /** @param {StepNode[]} nodes @param {string} prefix @returns {Exit} */
  function list(nodes, prefix) {
    for (let at = 0; at < nodes.length; at++) {
      const node = nodes[at];
      const path = prefix + node.id;
      const entry = onRecord.get(path);
      if (!entry) {
        paths.add(path.replaceAll(/\[\d+\]/g, "[…]"));
        continue;
      }
      const edge = entry.step.edge === null || isRetried(path) ? undefined : node.on_failure[entry.step.edge];
      const exit = edge ? list(edge.steps, prefix) : inside(node, entry, prefix);
      if (exit === "ends" || (exit === "fails" && (edge || node.on_failure.length === 0))) return exit;
      if (edge?.then === "end") return "ends";
      if (edge?.then === "fail") {
        failing.push(path);
        return "fails";
      }
      if (edge?.target) at = Math.max(at, nodes.findIndex(({ id }) => id === edge.target) - 1);
    }
    return "goes on";
  }

  /** @param {StepNode} node @param {import("../inspector/load.js").Entry} entry @param {string} prefix @returns {Exit} */
  function inside(node, { path, step, called }, prefix) {
    if (step.status === "skipped") return "goes on";
    if (node.kind === "switch") return list(node.branches[step.branch ?? -1]?.steps ?? [], prefix);
    /** @type {Exit[]} */
    let exits = [];
    if (node.kind === "parallel") exits = node.branches.map((branch) => list(branch.steps, prefix));
    if (called && isRetried(path)) exits = [list(called.steps, `${path}/`)];
    if (node.foreach && step.counts) {
      const body = node.branches[0].steps;
      // Only the first item that went wrong is sure to have been read whole; it stands for the others.
      const within = entries.find((other) => other.path.startsWith(`${path}[`))?.path;
      if (step.counts.cancelled > 0) list(body, `${path}[…].`);
      const exit = within && list(body, within.slice(0, within.indexOf("].", path.length) + 2));
      if (exit && node.foreach.policy === "fail_fast") exits = [exit];
    }
    return exits.includes("fails") ? "fails" : "goes on";
  }

  list(steps, "");
  return { paths: [...paths], failing };
}
