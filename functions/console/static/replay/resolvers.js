// Asking what became of writes in doubt.
import { html, useState } from "../vendor/htm-preact.mjs";
import { number } from "../lib/format.js";
import { pretty, withAt } from "../lib/json.js";
import { inAnyItem } from "../lib/plan.js";
import { Check, Choice, JsonField } from "../parts/fields.js";

/** @typedef {import("./request.js").Answer} Answer */

/** @type {Answer} */
const UNANSWERED = { answer: "", output: "" };

/** What the preview makes of an answer. @param {string} path @param {string} answer @param {Preview} preview */
function consequenceOf(path, answer, { run, repeats, unresolved, same_key: sameKey }) {
  if (unresolved.includes(path)) return "Sending it again could apply it twice. Look it up in the service before you answer.";
  if (repeats.includes(path)) {
    return sameKey.includes(path) ? "It is sent again under the same key, and may happen twice if the service ignores that." : "No key protects it, so it may happen twice.";
  }
  if (!run.includes(path)) return answer === "applied" ? "It counts as succeeded and is not sent again." : "This replay does not send it again.";
  if (sameKey.includes(path)) return "It is sent again under the same key.";
  return answer === "not-applied" ? "It is sent again as a new request." : "It runs again.";
}

/** The least output that has every field which is read. @param {Reader[]} readers */
const shapeFor = (readers) => readers.map(({ field }) => field).sort((a, b) => a.length - b.length)
  .reduce((/** @type {unknown} */ shape, field) => withAt(shape, field, "…"), null);

/** @param {{name: string, readers?: Reader[], given: Answer, onChange: (answer: Answer) => void}} props */
function OutputField({ name, readers = [], given, onChange }) {
  const shape = readers.some(({ field }) => field.length > 0) ? shapeFor(readers) : undefined;
  return given.answer === "applied" && html`
    ${readers.length === 0 && html`<p class="muted">No later step reads its output by name.</p>`}
    <ul>
      ${readers.map(({ step, field }) => html`
        <li>${step ? html`<b>${step}</b>` : "The workflow's output"} reads ${field.length > 0 ? html`<code>${field.join(".")}</code> of its output` : "its whole output"}.</li>`)}
    </ul>
    ${shape && html`<p>So the output needs this shape: <code>${JSON.stringify(shape)}</code></p>`}
    <${JsonField} label="Output of ${name}, for later steps (JSON, optional)" value=${given.output} placeholder=${shape && pretty(shape)}
      onChange=${(/** @type {string} */ output) => onChange({ ...given, output })} />`;
}

/**
 * @typedef {object} Asking
 * @property {Record<string, Answer | undefined>} answers
 * @property {(paths: string[], answer: Answer) => void} onAnswer
 * @property {Preview["readers"]} readers
 *
 * @typedef {object} Doubts
 * @property {string[]} paths one write, or the same step in many items
 * @property {(path: string) => Effect | null | undefined} effectOf undefined if the step was not read
 * @property {Set<string>} resendable
 * @property {Preview} [preview] missing while it loads
 */

/** @param {Asking & Doubts & {children?: View}} props */
function Question({ paths, answers, onAnswer, readers, effectOf, resendable, preview, children }) {
  const [first] = paths;
  const many = paths.length > 1;
  const name = many ? inAnyItem(first) : first;
  const given = answers[first] ?? UNANSWERED;
  const agreed = paths.every((path) => JSON.stringify(answers[path] ?? UNANSWERED) === JSON.stringify(given));
  const resolved = paths.every((path) => effectOf(path)?.resolved);
  const options = [["", resolved ? "As resolved before" : "Not sure"], ["applied", many ? "They all happened" : "It happened"],
    ["not-applied", many ? "None happened" : "It did not happen"]];
  if (paths.every((path) => resendable.has(path))) options.push(["resend", many ? "Send them anyway" : "Send it anyway"]);
  const consequences = preview && new Set(paths.map((path) => consequenceOf(path, answers[path]?.answer ?? "", preview)));
  const consequence = !consequences ? "…" : consequences.size > 1 || !agreed ? "The items differ." : `${many ? "For each: " : ""}${[...consequences][0]}`;
  return html`
    <div class="resolver stack">
      <${Choice} label=${many ? `Did ${name} happen in these ${number(paths.length)} items?` : `Did ${name} happen?`} value=${agreed ? given.answer : undefined}
        options=${options} onChange=${(/** @type {string} */ answer) => onAnswer(paths, { output: agreed ? given.output : "", answer })} />
      <p class="muted">${consequence}</p>
      ${effectOf(first)?.mode === "careful" && preview?.unresolved.includes(first) && html`
        <p class="muted">If the service honours keys, give the step <code>idempotency: key</code> and choose the latest definition.</p>`}
      ${agreed && html`
        <${OutputField} name=${many ? `${name} in every item` : name} readers=${readers[inAnyItem(first)]} given=${given}
          onChange=${(/** @type {Answer} */ answer) => onAnswer(paths, answer)} />`}
      ${children}
    </div>`;
}

/** Asks whether a write in doubt happened. Many items get one question, and can still be answered apart. @param {Asking & Doubts} props */
export function Resolver(props) {
  const [apart, setApart] = useState(false);
  return html`
    <${Question} ...${props}>
      ${props.paths.length > 1 && html`
        <button type="button" class="link unfold" aria-expanded=${apart} onClick=${() => setApart(!apart)}>${apart ? "Hide the items" : "Answer item by item"}</button>
        ${apart && props.paths.map((path) => html`<${Question} key=${path} ...${props} paths=${[path]} />`)}`}
    <//>`;
}

/** Gives another output to a step that succeeded by being resolved. @param {Asking & {path: string}} props */
export function NewOutput({ path, answers, onAnswer, readers }) {
  const given = answers[path] ?? UNANSWERED;
  return html`
    <div class="stack">
      <${Check} checked=${given.answer === "applied"} onChange=${(/** @type {boolean} */ on) => onAnswer([path], { ...given, answer: on ? "applied" : "" })}>
        Give an output to ${path}, which was resolved as applied
      <//>
      <${OutputField} name=${path} readers=${readers[inAnyItem(path)]} given=${given} onChange=${(/** @type {Answer} */ answer) => onAnswer([path], answer)} />
    </div>`;
}
