import { html } from "../vendor/htm-preact.mjs";
import { withQuery } from "../lib/api.js";
import { param, runPage } from "../lib/router.js";

/** How much of the panel must show below its title for it to count as in view. */
const GLIMPSE = 160;

/** Takes the reader to the step's panel, once that is drawn. */
export function revealPanel() {
  requestAnimationFrame(() => {
    const title = document.getElementById("step-title");
    const top = title?.getBoundingClientRect().top ?? 0;
    title?.focus({ preventScroll: true });
    if (top < 0 || top > innerHeight - GLIMPSE) document.getElementById("step")?.scrollIntoView();
  });
}

/** Opens a step of the run on the page. It is a link so that Back returns to it. @param {{path: string}} props */
export function StepLink({ path }) {
  const href = withQuery(location.pathname, { step: path.split("/")[0], item: param("item") });
  return html`<a class="link step-name" href=${href} onClick=${revealPanel}>${path}</a>`;
}

/** Opens a step on this page, or on that of the called run that has it. @param {{entry: import("../run/load.js").Entry}} props */
export function EntryLink({ entry: { path, run, step } }) {
  return path === step.path ? html`<${StepLink} path=${path} />` : html`<a class="step-name" href=${runPage(run, step.path)}>${path}</a>`;
}
