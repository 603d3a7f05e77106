// The filters live in the address: q, label, workflow, status, and either `last` or `since` and `until`.
import { html, useState } from "../vendor/htm-preact.mjs";
import { capital, UNITS } from "../lib/format.js";
import { param, setParams } from "../lib/router.js";
import { Input, Select } from "../parts/fields.js";
import { Filter, including, WorkflowFilter } from "../parts/filter.js";

const STATUSES = ["failed", "queued", "running", "waiting", "succeeded", "cancelled", "skipped"];
const PERIODS = [["", "Any time"], ["1h", "Last hour"], ["24h", "Last 24 hours"], ["7d", "Last 7 days"], ["30d", "Last 30 days"], ["between", "Between…"]];

/** The filters that are set. */
export const chosenFilters = () => Object.fromEntries(["q", "label", "workflow", "status", "last", "since", "until"].filter(param).map((name) => [name, param(name)]));

/** Filters as the API takes them now. @param {import("../lib/api.js").Query} filters */
export function toQuery({ last, ...others }) {
  const [, amount, letter] = /^(\d{1,4})([dhm])$/.exec(String(last)) ?? [];
  const seconds = Number(amount) * (new Map(UNITS).get(letter) ?? 0);
  return seconds ? { ...others, since: new Date(Date.now() - seconds * 1000).toISOString() } : others;
}

/** @param {{label: string, name: string}} props */
function Moment({ label, name }) {
  const time = new Date(param(name));
  const local = isNaN(time.getTime()) ? "" : new Date(time.getTime() - time.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
  // Set once: writing the value back would undo a date that is half typed.
  const [initial] = useState(local);
  return html`<${Input} label=${label} type="datetime-local" max="9999-12-31T23:59" defaultValue=${initial}
    onChange=${(/** @type {string} */ typed) => setParams({ [name]: typed && new Date(typed).toISOString() })} />`;
}

export function Filters() {
  const [picking, setPicking] = useState(false);
  const period = picking || param("since") || param("until") ? "between" : param("last");
  /** @param {string} chosen */
  function choosePeriod(chosen) {
    setPicking(chosen === "between");
    setParams({ last: chosen === "between" ? "" : chosen, since: "", until: "" });
  }
  return html`
    <div class="row filters" role="group" aria-label="Filters">
      <${WorkflowFilter} />
      <${Filter} label="Status" name="status" options=${[["", "Any status"], ...STATUSES.map((status) => [status, capital(status)])]} />
      <${Select} label="Started" value=${period} options=${including(PERIODS, period)} onChange=${choosePeriod} />
      ${period === "between" && html`<${Moment} label="From" name="since" /><${Moment} label="To" name="until" />`}
      ${param("q") && param("label") && html`<span>Labelled <code class="chip">${param("label")}</code></span>`}
    </div>`;
}
