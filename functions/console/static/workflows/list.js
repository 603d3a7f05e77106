import { html } from "../vendor/htm-preact.mjs";
import { list, withQuery } from "../lib/api.js";
import { useResource, useTitle } from "../lib/hooks.js";
import { workflowPage } from "../lib/router.js";
import { Empty, loaded } from "../parts/states.js";
import { Badge, Status } from "../parts/status.js";
import { Ago } from "../parts/time.js";
import { triggerLook } from "../parts/trigger.js";
import { ReloadErrors } from "./reload.js";

/** @param {Trigger} trigger */
function triggerBadge({ kind, next }) {
  const { name, icon } = triggerLook(kind);
  return html`<${Badge} tone="plain" icon=${icon}>${next.length > 0 ? html`<span>Next tick <${Ago} time=${next[0]} /></span>` : name}<//>`;
}

export function Workflows() {
  useTitle("Workflows");
  /** @type {import("../lib/hooks.js").Resource<Page<WorkflowSummary>>} */
  const workflows = useResource(() => list("/workflows", {}, 5000), "workflows", () => 5000);
  return html`
    <div class="heading"><div><h1>Workflows</h1><p class="muted">As they are deployed now. To change one, change its file.</p></div></div>
    <${ReloadErrors} />
    ${loaded(workflows, ({ items }) => items.length === 0 ? html`
      <div class="card"><${Empty} icon="call" title="No workflows">Add a YAML file to the project's folder.<//></div>` : html`
      <ul class="tiles">
        ${items.map(({ name, description, triggers, paused, on_error: handler }) => html`
          <li class="card panel" key=${name}>
            <div class="row ends">
              <h2><a href=${workflowPage(name)}>${name}</a></h2>
              <a href=${withQuery("/", { workflow: name })}>Runs<span class="unseen"> of ${name}</span></a>
            </div>
            ${description && html`<p class="muted text">${description}</p>`}
            <p class="row last">
              ${paused && html`<${Status} status="paused" />`}
              ${triggers.map(triggerBadge)}
              ${items.some((other) => other.on_error === name) ? html`<${Badge} tone="info" icon="warning">Error handler<//>`
                : html`<small class="muted">${handler ? `Errors go to ${handler}` : "No error handler"}</small>`}
            </p>
          </li>`)}
      </ul>`)}`;
}
