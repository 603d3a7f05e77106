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

/** @param {StepNode} node */
export const kindOf = (node) => kinds.get(node.kind);

/** Whether a step runs just one of its branches. @param {StepNode} node */
export const chooses = (node) => kindOf(node)?.children === "one_branch";

/** Whether a step runs its body many times, with an index in each path. @param {StepNode} node */
export const isLoop = (node) => kindOf(node)?.children === "body";
