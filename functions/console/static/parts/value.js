// A user's JSON value: coloured, cut to a readable length, and fetched on demand when it is large.
import { html, useMemo, useState } from "../vendor/htm-preact.mjs";
import { loadRef } from "../lib/api.js";
import { save } from "../lib/files.js";
import { bytes, number } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { isRef, MASK, pretty } from "../lib/json.js";
import { Copy } from "./copy.js";
import { Files } from "./files.js";
import { Icon } from "./icon.js";
import { Problem } from "./states.js";

const CHARACTERS_AT_A_TIME = 20000;
const TOKENS = /("(?:[^"\\]|\\.)*"?:?|-?\d[\d.eE+-]*|true|false|null)/;

/** @param {string} text */
function coloured(text) {
  return text.split(TOKENS).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const kind = !piece.startsWith('"') ? "literal" : piece.endsWith('":') ? "key" : "string";
    return html`<span class="json-${kind}">${piece}</span>`;
  });
}

/** @param {{label: string, text: string, children?: View}} props */
export function Code({ label, text, children }) {
  return html`
    <div class="code">
      <div class="code-head"><span>${label}</span><${Copy} text=${text} what=${label} /></div>
      <pre tabindex="0" role="group" aria-label=${label}>${children ?? text}</pre>
    </div>`;
}

/** A value that is at hand, whatever keys it has. @param {{label: string, value: unknown, run?: string}} props `run` is the one that it belongs to */
export function Json({ label, value, run }) {
  const [length, setLength] = useState(CHARACTERS_AT_A_TIME);
  const text = useMemo(() => pretty(value), [value]);
  const shown = useMemo(() => coloured(text.slice(0, length)), [text, length]);
  return html`
    <div>
      <${Code} label=${label} text=${text}>${shown}<//>
      ${text.length > length && html`
        <p class="row below">
          <span class="muted">The first ${number(length)} of ${number(text.length)} characters</span>
          <button class="button small" onClick=${() => setLength(length * 2)}>Show more</button>
          <button class="button small" onClick=${() => save(text, label, "application/json")}><${Icon} name="download" />Download</button>
        </p>`}
      ${run && html`<${Files} value=${value} label=${label} run=${run} />`}
      ${run && text.includes(MASK) && html`<p class="row below"><small class="muted"><code>${MASK}</code> stands for a secret, which is never shown.</small></p>`}
    </div>`;
}

/** A value as the API sends it, which may be a reference to a large one. @param {{label: string, value: unknown, run: string}} props */
export function Value({ label, value, run }) {
  const [fetched, setFetched] = useState(/** @type {{from: string, value: unknown} | null} */ (null));
  const action = useAction();
  if (!isRef(value)) return html`<${Json} label=${label} value=${value} run=${run} />`;
  const from = JSON.stringify(value);
  if (fetched?.from === from) return html`<${Json} label=${label} value=${fetched.value} run=${run} />`;
  return html`
    <div class="code">
      <div class="code-head">
        <span>${label}</span>
        <button class="button small" aria-busy=${action.busy} onClick=${() => action.run(async () => setFetched({ from, value: await loadRef(value) }))}>
          Load ${bytes(value.bytes)}
        </button>
      </div>
      <${Problem} error=${action.error} />
    </div>`;
}
