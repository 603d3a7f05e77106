// Filters whose value is a parameter of the address.
import { html } from "../vendor/htm-preact.mjs";
import { list } from "../lib/api.js";
import { useResource } from "../lib/hooks.js";
import { param, setParams } from "../lib/router.js";
import { Select } from "./fields.js";

/** Adds the address's own value, such as a workflow that has been removed. @param {string[][]} options @param {string} value */
export const including = (options, value) => (options.some(([option]) => option === value) ? options : [...options, [value, value]]);

/** @param {{label: string, name: string, options: string[][]}} props */
export function Filter({ label, name, options }) {
  return html`
    <${Select} label=${label} value=${param(name)} options=${including(options, param(name))} onChange=${(/** @type {string} */ value) => setParams({ [name]: value })} />`;
}

export function WorkflowFilter() {
  /** @type {import("../lib/hooks.js").Resource<Page<WorkflowSummary>>} */
  const { data } = useResource(() => list("/workflows", {}, 1000), "workflows");
  return html`<${Filter} label="Workflow" name="workflow" options=${[["", "All workflows"], ...(data?.items ?? []).map(({ name }) => [name, name])]} />`;
}
