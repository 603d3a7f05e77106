// From the replay form to the API's request.
import { filesIn } from "../lib/files.js";
import { fieldOf, isObject, MASK, mergePatch, parseTyped, patched, pretty, withAt } from "../lib/json.js";

/**
 * @typedef {{original: unknown, text: string}} Draft a value being edited; `original` is undefined until it is at hand
 * @typedef {{answer: string, output: string}} Answer `applied`, `not-applied`, `resend`, or empty to leave it in doubt
 * @typedef {{from: string, definition: string, input?: Draft, edits: Record<string, Draft | undefined>, answers: Record<string, Answer>}} Form
 */

/** What stands in an editor for a field that the replay has yet to work out. */
export const PENDING = "[not known yet]";

/** The places in a value that hold a text. @param {unknown} value @param {string} text @param {string} at @returns {string[]} */
function placesOf(value, text, at = "") {
  if (typeof value === "string") return value.includes(text) ? [at] : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => placesOf(item, text, `${at}[${index}]`));
  return isObject(value) ? Object.entries(value).flatMap(([key, inner]) => placesOf(key.includes(text) ? key : inner, text, at ? `${at}.${key}` : key)) : [];
}

/**
 * What stands for a secret, a file or a value to come would arrive as plain text.
 * @param {unknown} sent @param {string} run @param {string} field @param {string} otherwise another way out
 */
function checkNoStandIn(sent, run, field, otherwise = "") {
  const [mask] = placesOf(sent, MASK);
  const [pending] = placesOf(sent, PENDING);
  const [file] = filesIn(sent, run);
  const where = (/** @type {string} */ at) => (at ? ` at ${at}` : "");
  if (mask !== undefined) throw new Error(`${field} would send the text ${MASK}${where(mask)}, not the secret. Give the real value${otherwise}.`);
  if (pending !== undefined) throw new Error(`${field} would send the text ${PENDING}${where(pending)}. Give a value${otherwise}.`);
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
    if (draft?.original === undefined) continue;
    const patch = mergePatch(draft.original, parseTyped(draft.text, `The input of ${path}`));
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

/**
 * An edit is a patch for the input that the step would get, which changes with the replay's other choices.
 * This gives the drafts that began from another input, with their changes made to the right one.
 * @param {Form["edits"]} edits @param {ReplayRequest} request made from those edits @param {Preview} preview of that request
 * @returns {[string, Draft][]}
 */
export function rebased(edits, request, { inputs }) {
  return Object.entries(edits).flatMap(([path, draft]) => {
    const next = inputs[path];
    const original = next?.pending.reduce((value, keys) => withAt(value, keys, PENDING), next.value);
    if (!draft || !next || JSON.stringify(original) === JSON.stringify(draft.original)) return [];
    return [[path, { original, text: pretty(patched(original, fieldOf(request.edit, path))) }]];
  });
}
