import { html, useState } from "../vendor/htm-preact.mjs";
import { list } from "../lib/api.js";
import { useResource } from "../lib/hooks.js";
import { workflowPage } from "../lib/router.js";
import { Select } from "../parts/fields.js";
import { Problem } from "../parts/states.js";
import { Code } from "../parts/value.js";
import { ORIGINS } from "./retry.js";

/** The workflow's error handler, and the YAML that would choose another. @param {{workflow: Workflow}} props */
export function ErrorHandler({ workflow }) {
  /** @type {import("../lib/hooks.js").Resource<Page<WorkflowSummary>>} */
  const all = useResource(() => list("/workflows", {}, 1000), "workflows");
  const [tried, setTried] = useState("");
  const handler = workflow.on_error;
  const others = (all.data?.items ?? []).map(({ name }) => name).filter((name) => name !== workflow.name && name !== handler);
  // These are valid names that YAML would not read as text.
  const written = ["true", "false", "null"].includes(tried) ? `"${tried}"` : tried;
  return html`
    <section class="card panel" id="handler">
      <h2>Error handler</h2>
      <div class="row ends">
        <p>
          ${handler ? html`A failed run starts <a href=${workflowPage(handler)}>${handler}</a>.<br /><span class="muted">Set in: ${ORIGINS[workflow.on_error_from ?? ""]}</span>`
            : "None: a failed run starts no other workflow."}
        </p>
        <${Select} label="Try another" value=${tried} options=${[["", "Choose a workflow"], ...others.map((name) => [name, name])]} onChange=${setTried} />
      </div>
      <${Problem} error=${all.error} />
      ${tried && html`<${Code} label="YAML for the top of the workflow's file" text=${`on_error: ${written}\n`} />`}
    </section>`;
}
