// From the replay form to the API's request.
import { mergePatch, parseTyped } from "../lib/json.js";

/**
 * @typedef {{original: unknown, text: string}} Draft a value being edited
 * @typedef {{answer: string, output: string}} Answer `applied`, `not-applied`, or empty to leave it in doubt
 * @typedef {{from: string, definition: string, input?: Draft, edits: Record<string, Draft | undefined>, answers: Record<string, Answer>}} Form
 */

/** Throws an error that names the field at fault. @param {Form} form @returns {ReplayRequest} */
export function requestOf({ from, definition, input, edits, answers }) {
  /** @type {ReplayRequest} */
  const request = { from, definition };
  if (input) {
    const typed = parseTyped(input.text, "The run's input");
    if (JSON.stringify(typed) !== JSON.stringify(input.original)) request.input = typed;
  }
  for (const [path, draft] of Object.entries(edits)) {
    const patch = draft && mergePatch(draft.original, parseTyped(draft.text, `The input of ${path}`));
    if (patch !== undefined) request.edit = { ...request.edit, [path]: patch };
  }
  for (const [path, { answer, output }] of Object.entries(answers)) {
    if (!answer) continue;
    const resolution = answer === "applied" ? { applied: true, output: parseTyped(output.trim() || "null", `The output of ${path}`) } : { applied: false };
    request.resolve = { ...request.resolve, [path]: resolution };
  }
  return request;
}
