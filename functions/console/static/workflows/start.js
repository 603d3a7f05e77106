import { html, useMemo, useState } from "../vendor/htm-preact.mjs";
import { post, route } from "../lib/api.js";
import { fieldOf, isObject, parseTyped, pretty } from "../lib/json.js";
import { go, runPage } from "../lib/router.js";
import { Dialog } from "../parts/dialog.js";
import { JsonField } from "../parts/fields.js";
import { Json } from "../parts/value.js";

/** @type {Record<string, unknown>} */
const BLANKS = { string: "", integer: 0, number: 0, boolean: false, array: [] };

/** A value in the shape that a JSON Schema asks for, to start typing from. @param {unknown} schema @returns {unknown} */
function sample(schema) {
  const listed = (/** @type {string} */ key) => [fieldOf(schema, key) ?? []].flat();
  const given = listed("examples")[0] ?? fieldOf(schema, "default") ?? fieldOf(schema, "const") ?? listed("enum")[0] ?? BLANKS[String(listed("type")[0])];
  if (given !== undefined) return given;
  const properties = fieldOf(schema, "properties");
  const names = listed("required").length > 0 ? listed("required").map(String) : Object.keys(isObject(properties) ? properties : {});
  return Object.fromEntries(names.map((name) => [name, fieldOf(properties, name) ? sample(fieldOf(properties, name)) : ""]));
}

/** @param {{workflow: Workflow, onClose: () => void}} props */
export function StartDialog({ workflow, onClose }) {
  const [text, setText] = useState(() => pretty(sample(workflow.input)));
  // Sending the same input again after a lost answer finds the first run instead of starting a second.
  const key = useMemo(() => crypto.getRandomValues(new Uint32Array(4)).join("-"), [text]);
  async function start() {
    /** @type {Run} */
    const run = await post(route`/workflows/${workflow.name}/runs`, parseTyped(text.trim() || "{}", "The input"), { "Idempotency-Key": key });
    go(runPage(run.id));
  }
  return html`
    <${Dialog} title="Start ${workflow.name}" submit="Start the run" onSubmit=${start} onClose=${onClose}>
      <${JsonField} label="Input (JSON)" value=${text} onChange=${setText} />
      ${workflow.input !== null && html`<details class="more"><summary>What the input must be</summary><${Json} label="JSON Schema" value=${workflow.input} /></details>`}
    <//>`;
}
