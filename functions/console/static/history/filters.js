// The filters live in the address: workflow, status, and either `last` or `since` and `until`.
import { html, useState } from "../vendor/htm-preact.mjs";
import { list } from "../lib/api.js";
import { capital, UNITS } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { param, setParams } from "../lib/router.js";
import { Input, Select } from "../parts/fields.js";

const STATUSES = ["failed", "running", "waiting", "succeeded", "cancelled"];
const PERIODS = [["", "Any time"], ["1h", "Last hour"], ["24h", "Last 24 hours"], ["7d", "Last 7 days"], ["30d", "Last 30 days"], ["between", "Between…"]];

/** Changes with the filters; empty without any. */
export const filterKey = () => ["workflow", "status", "last", "since", "until"].filter(param).map((name) => `${name}=${param(name)}`).join("&");

/** The filters as the API takes them. */
export function filterQuery() {
  const [, amount, letter] = /^(\d{1,4})([dhm])$/.exec(param("last")) ?? [];
  const seconds = Number(amount) * (new Map(UNITS).get(letter) ?? 0);
  const since = seconds ? new Date(Date.now() - seconds * 1000).toISOString() : param("since");
  return { workflow: param("workflow"), status: param("status"), since, until: param("until") };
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

/** Adds the address's own value, such as a workflow that has been removed. @param {string[][]} options @param {string} value */
const including = (options, value) => (options.some(([option]) => option === value) ? options : [...options, [value, value]]);

export function Filters() {
  /** @type {import("../lib/hooks.js").Resource<Page<WorkflowSummary>>} */
  const workflows = useResource(() => list("/workflows", {}, 1000), "workflows");
  const [picking, setPicking] = useState(false);
  const period = picking || param("since") || param("until") ? "between" : param("last");
  /** @param {string} chosen */
  function choosePeriod(chosen) {
    setPicking(chosen === "between");
    setParams({ last: chosen === "between" ? "" : chosen, since: "", until: "" });
  }
  /** @param {string} label @param {string} name @param {string[][]} options */
  const filter = (label, name, options) => html`
    <${Select} label=${label} value=${param(name)} options=${including(options, param(name))} onChange=${(/** @type {string} */ value) => setParams({ [name]: value })} />`;
  return html`
    <div class="row filters" role="search">
      ${filter("Workflow", "workflow", [["", "All workflows"], ...(workflows.data?.items ?? []).map(({ name }) => [name, name])])}
      ${filter("Status", "status", [["", "Any status"], ...STATUSES.map((status) => [status, capital(status)])])}
      <${Select} label="Started" value=${period} options=${including(PERIODS, period)} onChange=${choosePeriod} />
      ${period === "between" && html`<${Moment} label="From" name="since" /><${Moment} label="To" name="until" />`}
    </div>`;
}
