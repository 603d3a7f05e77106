// A retry policy as text fields, and their YAML. The API checks them and gives their waits.
import { UNITS } from "../lib/format.js";

/** @typedef {Record<string, string>} Fields by the names that a workflow file uses */

/** @type {Record<string, string>} */
export const ORIGINS = { step: "this step", service: "its service", workflow: "the workflow", platform: "reprise.yaml", default: "built in" };
export const JITTERS = ["small", "full", "none"];

/** Seconds as a workflow file spells them. @param {number} seconds */
function written(seconds) {
  if (seconds < 60 || !Number.isInteger(seconds)) return `${seconds}s`;
  return UNITS.map(([letter, length], at) => [Math.floor((at ? seconds % UNITS[at - 1][1] : seconds) / length), letter])
    .filter(([count]) => count).map((part) => part.join("")).join("");
}

/** @param {string} text */
const wordsOf = (text) => text.split(/[\s,[\]]+/).filter(Boolean);

/** @param {Action} action @returns {Fields} */
export function fieldsOf({ retry, timeout_seconds: timeout }) {
  return {
    attempts: String(retry.attempts), delay: written(retry.delay_seconds), multiplier: String(retry.multiplier),
    max_delay: written(retry.max_delay_seconds), jitter: retry.jitter, when: retry.when.join(", ") || "[]", timeout: written(timeout),
  };
}

/** The named fields as the API takes them. An empty one would be left out, and so pass for unchanged. @param {Fields} fields @param {string[]} names */
export const queryOf = (fields, names) => Object.fromEntries(names.map((name) => [name, spelled(fields, name) || '""']));

/** @param {Fields} fields @param {string} name */
const spelled = (fields, name) => (name === "when" ? `[${wordsOf(fields.when).join(", ")}]` : fields[name].replaceAll(" ", ""));

/** The lines to put in the step, for the named fields. @param {Fields} fields @param {string[]} names */
export function yamlOf(fields, names) {
  const line = (/** @type {string} */ name) => `${name}: ${spelled(fields, name)}\n`;
  const retry = names.filter((name) => name !== "timeout").map((name) => `  ${line(name)}`).join("");
  return (retry && `retry:\n${retry}`) + (names.includes("timeout") ? line("timeout") : "");
}
