import { html, useMemo, useState } from "../vendor/htm-preact.mjs";
import { loadFile } from "../lib/api.js";
import { filesIn, save } from "../lib/files.js";
import { bytes, number } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { Icon } from "./icon.js";
import { Problem } from "./states.js";

const FILES_AT_FIRST = 10;

/** @param {{file: import("../lib/files.js").FoundFile, label: string, run: string}} props */
function Download({ file, label, run }) {
  const action = useAction();
  const name = file.at || label;
  return html`
    <li>
      <button class="button small" aria-busy=${action.busy} onClick=${() => action.run(async () => save(await loadFile(run, file.name), name, file.type))}>
        <${Icon} name="download" />Download<span class="unseen"> ${name}</span>
      </button>
      <span><code>${name}</code> <span class="muted">${file.type} · ${bytes(file.bytes)}</span></span>
      <${Problem} error=${action.error} />
    </li>`;
}

/** The files in a value of a run, each as a download. @param {{value: unknown, label: string, run: string}} props */
export function Files({ value, label, run }) {
  const [most, setMost] = useState(FILES_AT_FIRST);
  const files = useMemo(() => filesIn(value, run), [value, run]);
  return files.length > 0 && html`
    <ul class="files" aria-label="Files in ${label}">
      ${files.slice(0, most).map((file) => html`<${Download} key=${file.at} file=${file} label=${label} run=${run} />`)}
      ${files.length > most && html`<li><button class="button small" onClick=${() => setMost(most * 4)}>Show more of ${number(files.length)} files</button></li>`}
    </ul>`;
}
