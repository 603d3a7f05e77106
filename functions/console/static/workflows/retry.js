// A retry policy as text fields: reading them, the waits that they give, and their YAML.
import { UNITS } from "../lib/format.js";

/** @typedef {Record<string, string>} Fields by the names that a workflow file uses */

/** @type {Record<string, string>} */
export const ORIGINS = { step: "this step", workflow: "the workflow", platform: "reprise.yaml", default: "built in" };
export const JITTERS = ["small", "full", "none"];

const WORDS = ["retriable", "permanent", "timeout", "network", "rate_limited", "unavailable", "crash", "auth", "not_found", "bad_request",
  "expression", "too_large", "rejected", "failed", "unknown_outcome"];

/** Seconds as a workflow file spells them. @param {number} seconds */
function written(seconds) {
  if (seconds < 60 || !Number.isInteger(seconds)) return `${seconds}s`;
  return UNITS.map(([letter, length], at) => [Math.floor((at ? seconds % UNITS[at - 1][1] : seconds) / length), letter])
    .filter(([count]) => count).map((part) => part.join("")).join("");
}

/** NaN if the text is not a duration. @param {string} text */
function secondsOf(text) {
  const compact = text.replaceAll(" ", "");
  if (/^\d+(\.\d+)?$/.test(compact)) return Number(compact);
  if (!/^(?=.)(\d+(\.\d+)?d)?(\d+(\.\d+)?(h|ms|m|s))*$/.test(compact)) return NaN;
  return [...compact.matchAll(/([\d.]+)(ms|[dhms])/g)].reduce((sum, [, count, unit]) => sum + Number(count) * (new Map(UNITS).get(unit) ?? 0.001), 0);
}

/** @param {string} text */
const wordsOf = (text) => text.split(/[\s,[\]]+/).filter(Boolean);

/** @param {Action} action @returns {Fields} */
export function fieldsOf({ retry, timeout_seconds: timeout }) {
  return {
    attempts: String(retry.attempts), delay: written(retry.delay_seconds), multiplier: String(retry.multiplier),
    max_delay: written(retry.max_delay_seconds), jitter: retry.jitter, when: retry.when.join(", "), timeout: written(timeout),
  };
}

/** What is wrong with each field that is. @param {Fields} fields @returns {Record<string, string | false | undefined>} */
export function problemsOf({ attempts, delay, multiplier, max_delay: cap, when, timeout }) {
  /** @param {string} name @param {string} text */
  const whole = (name, text) => !(Number.isInteger(secondsOf(text)) && secondsOf(text) >= 1) && `${name} is whole seconds, at least 1s: write 2s, 5m or 1h30m.`;
  const unknown = wordsOf(when).find((word) => !WORDS.includes(word) && !/^[1-5]\d\d$/.test(word));
  return {
    attempts: !/^([1-9]|1[01])$/.test(attempts.trim()) && "attempts is a whole number from 1 to 11.",
    delay: whole("delay", delay),
    multiplier: !(/^\d+(\.\d+)?$/.test(multiplier.trim()) && Number(multiplier) >= 1) && "multiplier is a number, at least 1.",
    max_delay: whole("max_delay", cap),
    when: unknown && `when takes groups, categories and HTTP statuses, not “${unknown}”.`,
    timeout: !(secondsOf(timeout) > 0 && secondsOf(timeout) <= 840) && "timeout is a duration of at most 14m.",
  };
}

/** The least and the most seconds before each retry. @param {Fields} fields */
export function waitsOf({ attempts, delay, multiplier, max_delay: cap, jitter }) {
  return Array.from({ length: Number(attempts) - 1 }, (_, retry) => {
    const wait = Math.min(secondsOf(delay) * Number(multiplier) ** retry, secondsOf(cap));
    return { least: jitter === "full" ? 0 : wait, most: jitter === "small" ? wait + Math.min(wait / 5, 2) : wait };
  });
}

/** The lines to put in the step, for the named fields. @param {Fields} fields @param {string[]} names */
export function yamlOf(fields, names) {
  const line = (/** @type {string} */ name) => `${name}: ${name === "when" ? `[${wordsOf(fields.when).join(", ")}]` : fields[name].replaceAll(" ", "")}\n`;
  const retry = names.filter((name) => name !== "timeout").map((name) => `  ${line(name)}`).join("");
  return (retry && `retry:\n${retry}`) + (names.includes("timeout") ? line("timeout") : "");
}
