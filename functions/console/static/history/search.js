import { html, useLayoutEffect, useState } from "../vendor/htm-preact.mjs";
import { ApiError, get, list, route } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { go, param, runPage, setParams } from "../lib/router.js";
import { Icon } from "../parts/icon.js";
import { Problem } from "../parts/states.js";

/** Whether a lookup finds something. The API refuses a text that cannot be an id or a label. @param {Promise<unknown>} lookup */
const finds = (lookup) => lookup.then(Boolean, (error) => {
  if (error instanceof ApiError && (error.code === "not_found" || error.code === "invalid")) return false;
  throw error;
});

/** An id and a label are tried first: they have an index, and so find a run of any age at once. @param {string} text */
async function search(text) {
  if (/^\w[\w-]*$/.test(text) && await finds(get(route`/runs/${text}`))) return go(runPage(text));
  const labelled = text.includes(":") && await finds(list("/runs", { label: text }, 1).then(({ items }) => items[0]));
  setParams(labelled ? { label: text, q: "" } : { label: "", q: text });
}

export function Search() {
  const sought = param("q") || param("label");
  const [text, setText] = useState(sought);
  useLayoutEffect(() => setText(sought), [sought]);
  const action = useAction();
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    void action.run(() => search(text.trim()));
  }
  /** @param {Typed} event */
  function type({ currentTarget: { value } }) {
    setText(value);
    if (!value) setParams({ q: "", label: "" });
  }
  return html`
    <form class="search" role="search" onSubmit=${submit}>
      <input type="search" aria-label="Find a run" placeholder="Run id, label:value or any text" spellcheck=${false} autocapitalize="off" value=${text} onInput=${type} />
      <button class="button" aria-busy=${action.busy}><${Icon} name="search" />Find</button>
      <${Problem} error=${action.error} />
    </form>`;
}
