import { html, useState } from "../vendor/htm-preact.mjs";
import { get, route } from "../lib/api.js";
import { duration } from "../lib/format.js";
import { useResource, useSettled } from "../lib/hooks.js";
import { Note, Problem } from "../parts/states.js";
import { Code } from "../parts/value.js";
import { fieldsOf, JITTERS, ORIGINS, queryOf, yamlOf } from "./retry.js";

/** @param {{least: number, most: number}} wait */
const span = ({ least, most }) => (least === most ? duration(most * 1000) : `${least ? duration(least * 1000) : "0"} to ${duration(most * 1000)}`);

/** @param {{retry: Retry}} props */
function Waits({ retry }) {
  const waits = retry.waits.map((wait) => ({ least: wait.least_seconds, most: wait.most_seconds }));
  if (waits.length === 0) return html`<p class="muted">${retry.when.length === 0 && "No failure is retried. "}One attempt, so no waits.</p>`;
  const longest = waits[waits.length - 1].most;
  const all = waits.reduce((sum, wait) => ({ least: sum.least + wait.least, most: sum.most + wait.most }));
  return html`
    <ol class="waits" aria-label="Waits">
      ${waits.map((wait, at) => html`
        <li>
          <span class="muted">Before attempt ${at + 2}</span>
          <span class="wait"><i style=${{ width: `${(100 * wait.least) / longest}%` }} /><i style=${{ width: `${(100 * (wait.most - wait.least)) / longest}%` }} /></span>
          <span>${span(wait)}</span>
        </li>`)}
    </ol>
    <p class="muted">It waits ${span(all)} in all, or longer if the service sends Retry-After.</p>
    ${retry.delay_seconds > retry.max_delay_seconds && html`
      <${Note} tone="warn">Every wait is cut to the <code>max_delay</code> of ${duration(retry.max_delay_seconds * 1000)}. Raise that too.<//>`}`;
}

/** The policy in force, and fields to try another. Nothing is saved: the result is YAML. @param {{workflow: Workflow, id: string, action: Action}} props */
export function RetryPolicy({ workflow, id, action }) {
  const inForce = fieldsOf(action);
  const [tried, setTried] = useState(/** @type {import("./retry.js").Fields} */ ({}));
  const fields = { ...inForce, ...tried };
  const names = Object.keys(fields);
  const changed = names.filter((name) => fields[name] !== inForce[name]);
  const query = queryOf(fields, changed);
  const asking = JSON.stringify([workflow.version, query]);
  const settled = useSettled(asking);
  /** @type {import("../lib/hooks.js").Resource<Retry>} */
  const answer = useResource(async () => (changed.length > 0 ? get(route`/workflows/${workflow.name}/steps/${id}/retry`, query) : action.retry), settled);
  const checked = answer.fresh && asking === settled;
  // What the step sets already is kept, so that the YAML can replace its lines.
  const written = changed.length > 0 ? names.filter((name) => changed.includes(name) || action.origins[name] === "step") : names;

  /** @param {string} name */
  function control(name) {
    const shared = {
      "aria-label": `Try ${name}`, class: changed.includes(name) ? "changed" : "", value: fields[name],
      onInput: (/** @type {Typed} */ event) => setTried({ ...tried, [name]: event.currentTarget.value }),
    };
    return name === "jitter" ? html`<select ...${shared}>${JITTERS.map((jitter) => html`<option value=${jitter}>${jitter}</option>`)}</select>`
      : html`<input ...${shared} spellcheck=${false} autocapitalize="off" />`;
  }

  return html`
    <div class="stack" id="policy">
      <div class="row ends"><h3>Retry Policy</h3><button class="button small" disabled=${changed.length === 0} onClick=${() => setTried({})}>Reset</button></div>
      <table class="policy">
        <thead><tr><th>Setting</th><th>In force</th><th>Set in</th><th>Try</th></tr></thead>
        <tbody>
          ${names.map((name) => html`
            <tr key=${name}>
              <th scope="row"><code>${name}</code></th><td><b>${inForce[name]}</b></td>
              <td><span class="badge ${action.origins[name] === "default" ? "plain" : "info"}">${ORIGINS[action.origins[name]]}</span></td><td>${control(name)}</td>
            </tr>`)}
        </tbody>
      </table>
      ${answer.error ? html`<${Problem} error=${answer.error} />` : html`
        <div class="stack" aria-busy=${!checked}>
          <${Waits} retry=${answer.data ?? action.retry} />
          <details class="more" open=${changed.length > 0}>
            <summary>YAML to copy: nothing is saved here</summary>
            <${Code} label="YAML for the step ${id}" text=${yamlOf(fields, written)} />
          </details>
        </div>`}
    </div>`;
}
