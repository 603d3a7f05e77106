// From the replay form to the API's request.
import { filesIn } from "../lib/files.js";
import { isObject, MASK, mergePatch, parseTyped } from "../lib/json.js";

/**
 * @typedef {{original: unknown, text: string}} Draft a value being edited
 * @typedef {{answer: string, output: string}} Answer `applied`, `not-applied`, `resend`, or empty to leave it in doubt
 * @typedef {{from: string, definition: string, input?: Draft, edits: Record<string, Draft | undefined>, answers: Record<string, Answer>}} Form
 */

/** The places in a value that hold the mask. @param {unknown} value @param {string} at @returns {string[]} */
function masksIn(value, at = "") {
  if (typeof value === "string") return value.includes(MASK) ? [at] : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => masksIn(item, `${at}[${index}]`));
  return isObject(value) ? Object.entries(value).flatMap(([key, inner]) => masksIn(key.includes(MASK) ? key : inner, at ? `${at}.${key}` : key)) : [];
}

/**
 * What stands for a secret or a file would arrive as plain text.
 * @param {unknown} sent @param {string} run @param {string} field @param {string} otherwise another way out
 */
function checkNoStandIn(sent, run, field, otherwise = "") {
  const [mask] = masksIn(sent);
  const [file] = filesIn(sent, run);
  const where = (/** @type {string} */ at) => (at ? ` at ${at}` : "");
  if (mask !== undefined) throw new Error(`${field} would send the text ${MASK}${where(mask)}, not the secret. Give the real value${otherwise}.`);
  if (file) throw new Error(`${field} would send the address of the file${where(file.at)}, not the file. Remove it${otherwise}.`);
}

/** Throws an error that names the field at fault. @param {Form} form @param {string} run @returns {ReplayRequest} */
export function requestOf({ from, definition, input, edits, answers }, run) {
  /** @type {ReplayRequest} */
  const request = { from, definition };
  if (input) {
    const typed = parseTyped(input.text, "The run's input");
    if (JSON.stringify(typed) !== JSON.stringify(input.original)) request.input = typed;
    checkNoStandIn(request.input, run, "The run's input", ", or leave the input as it was");
  }
  for (const [path, draft] of Object.entries(edits)) {
    const patch = draft && mergePatch(draft.original, parseTyped(draft.text, `The input of ${path}`));
    checkNoStandIn(patch, run, `The input of ${path}`, ", or leave that text or list as it was");
    if (patch !== undefined) request.edit = { ...request.edit, [path]: patch };
  }
  for (const [path, { answer, output }] of Object.entries(answers)) {
    if (answer === "resend") request.allow_repeats = true;
    if (answer === "not-applied") request.resolve = { ...request.resolve, [path]: { applied: false } };
    if (answer !== "applied") continue;
    const typed = parseTyped(output.trim() || "null", `The output of ${path}`);
    checkNoStandIn(typed, run, `The output of ${path}`);
    request.resolve = { ...request.resolve, [path]: { applied: true, output: typed } };
  }
  return request;
}
