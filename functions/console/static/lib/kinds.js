// What a step can be. The API lists the kinds, so that the console can draw one that is new.
import { get } from "./api.js";

/** @type {Map<string, Kind>} */
let kinds = new Map();

/** Whoever loads a definition waits for this too. */
export async function loadKinds() {
  if (kinds.size > 0) return;
  /** @type {{items: Kind[]}} */
  const { items } = await get("/kinds");
  kinds = new Map(items.map((kind) => [kind.kind, kind]));
}

/** @param {{kind: string}} node */
export const kindOf = (node) => kinds.get(node.kind);

/** Whether a step runs just one of its branches. @param {StepNode} node */
export const chooses = (node) => kindOf(node)?.children === "one_branch";

/** Whether a step runs its body many times, with an index in each path. @param {StepNode} node */
export const isLoop = (node) => kindOf(node)?.children === "body";

/** Whether a loop goes through a list, whose length is known, and not round after round. @param {{kind: string}} loop */
export const byItem = (loop) => loop.kind !== "repeat";

/** What one pass through a loop's body is called. @param {{kind: string}} loop */
export const turnOf = (loop) => (byItem(loop) ? "item" : "round");
