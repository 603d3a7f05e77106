import { html } from "../vendor/htm-preact.mjs";
import { runPage, setParams } from "../lib/router.js";

/** Opens a step of the run on the page. @param {{path: string}} props */
export function StepLink({ path }) {
  function open() {
    setParams({ step: path.split("/")[0] });
    requestAnimationFrame(() => document.getElementById("step-title")?.focus());
  }
  return html`<button class="link step-name" onClick=${open}>${path}</button>`;
}

/** Opens a step on this page, or on that of the called run that has it. @param {{entry: import("../run/load.js").Entry}} props */
export function EntryLink({ entry: { path, run, step } }) {
  return path === step.path ? html`<${StepLink} path=${path} />` : html`<a class="step-name" href=${runPage(run, step.path)}>${path}</a>`;
}
