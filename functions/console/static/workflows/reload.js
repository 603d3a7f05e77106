import { html } from "../vendor/htm-preact.mjs";
import { get } from "../lib/api.js";
import { useResource } from "../lib/hooks.js";
import { Note } from "../parts/states.js";

/** Says so while `reprise dev` cannot load a changed file, since the page then shows an older version of it. */
export function ReloadErrors() {
  /** @type {import("../lib/hooks.js").Resource<Page<ReloadError>>} */
  const { data } = useResource(() => get("/reload-errors"), "reload errors", () => 3000);
  return Boolean(data?.items.length) && html`
    <div id="reload-errors" role="alert">
      <${Note} tone="warn">
        <b>Some files could not be loaded. The last good version of each is shown here, and is what runs.</b>
        <ul>${data?.items.map(({ file, line, message }) => html`<li class="message">${file}${line > 0 && `:${line}`}: ${message}</li>`)}</ul>
      <//>
    </div>`;
}
