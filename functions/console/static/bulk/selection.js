// The runs that a bulk action is about, as the API's filters and in words.
import { html } from "../vendor/htm-preact.mjs";
import { dateTime, plural } from "../lib/format.js";

/**
 * @typedef {object} Selection
 * @property {string} [workflow]
 * @property {string | null} [step] null is the failures outside any step; left out, it is any failure
 * @property {string} [category]
 * @property {string} [status]
 * @property {string} [label]
 * @property {string} [q]
 * @property {string} [since]
 * @property {string} [until]
 */

/** @param {{selection: Selection}} props */
export function Selected({ selection: { workflow, step, category, status, label, q, since, until } }) {
  const terms = [
    ["Workflow", workflow || "Any"], ["Status", status], ["Failed at", step === null ? "No step: outside the steps" : step], ["Category", category],
    ["Label", label], ["Has the text", q], ["Started since", since && dateTime(since)], ["Started before", until && dateTime(until)],
  ];
  return html`<dl class="pairs">${terms.map(([name, value]) => value && html`<dt>${name}</dt><dd class="text">${value}</dd>`)}</dl>`;
}

/** @param {{reasons: Bulk["left_out"]}} props */
export function LeftOut({ reasons }) {
  return reasons.length > 0 && html`
    <ul class="left-out">${reasons.map(({ reason, detail, runs }) => html`<li key=${reason}><b>${plural(runs, "run")} left out:</b> ${detail}.</li>`)}</ul>`;
}

/** @param {{runs: number}} props */
export function Alone({ runs }) {
  return html`<p><b>${plural(runs, "called run")} replayed alone:</b> their callers do not go on, since that would also send called runs that are dismissed or not selected.</p>`;
}
