import { html, useRef, useState } from "../vendor/htm-preact.mjs";
import { get, post, route } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { useResource, useSettled } from "../lib/hooks.js";
import { Dialog } from "../parts/dialog.js";
import { Check, Choice, DEFINITIONS, Select } from "../parts/fields.js";
import { Loading, Problem } from "../parts/states.js";
import { Editor, NewOutput, Resolver } from "./editors.js";
import { countOf, PreviewLists, previewReplay } from "./preview.js";
import { requestOf } from "./request.js";

/** @typedef {import("./request.js").Form} Form */

/** @param {Run} run @param {import("../lib/hooks.js").Resource<Workflow>} latest */
function aboutLatest(run, latest) {
  if (latest.error) return `There is no latest definition: ${latest.error.message}`;
  return latest.data && (latest.data.version === run.version ? "The workflow has not changed since this run." : "The workflow has changed since this run.");
}

/** Why the replay cannot start as it is, or "". @param {Preview} preview @param {boolean} allowed whether its repeats are */
function obstacle({ unresolved, repeats, refusal }, allowed) {
  if (unresolved.length > 0) return `Say what became of ${plural(unresolved.length, "write")} first.`;
  if (repeats.length > 0 && !allowed) return "Allow the repeats first.";
  return refusal === "nothing_to_run" ? "Nothing is left to run from the failure." : "";
}

/** On a phone the preview may be out of sight, so its gist stands by the button. @param {Preview} preview */
const inBrief = ({ reuse, run, repeats }) => `Reuses ${countOf(reuse)}, runs ${countOf(run)} again, may repeat ${countOf(repeats)}.`;

/**
 * Every choice of a replay, beside the preview of exactly those choices.
 * @param {{run: Run, detail: import("../run/load.js").Detail, onClose: () => void}} props
 */
export function ReplayDialog({ run, detail, onClose }) {
  const [execution] = useState(run.executions.length);
  const [form, setForm] = useState(/** @type {Form} */ ({ from: detail.unfinished ? "failure" : "start", definition: "recorded", edits: {}, answers: {} }));
  const change = (/** @type {(old: Form) => Partial<Form>} */ changes) => setForm((old) => ({ ...old, ...changes(old) }));
  /** @type {import("../lib/hooks.js").Resource<Workflow>} */
  const latest = useResource(() => get(route`/workflows/${run.workflow}`), run.workflow);

  const settled = useSettled(form);
  const preview = useResource(async () => {
    const request = { ...requestOf(settled, run.id), execution };
    return { request, ...(await previewReplay(run, request)) };
  }, settled);
  const shown = preview.error ? undefined : preview.data;
  const current = preview.fresh && form === settled;

  // Leave is given for one list of repeats, and lapses when the list changes.
  const [allowedRepeats, setAllowedRepeats] = useState("");
  const allowed = Boolean(shown?.repeats.length) && allowedRepeats === String(shown?.repeats);

  // A question stays on the form once it has been answered and has left the preview.
  const needed = useRef(/** @type {Set<string>} */ (new Set())).current;
  for (const path of shown?.unresolved ?? []) needed.add(path);
  const resendable = useRef(/** @type {Set<string>} */ (new Set())).current;
  for (const path of shown?.resendable ?? []) resendable.add(path);
  const resolvable = detail.entries.filter(({ step }) => step.effect?.resolvable);
  const doubts = new Set([...needed, ...resolvable.filter(({ step }) => step.status !== "succeeded").map(({ path }) => path)]);
  const settledByWord = resolvable.map(({ path }) => path).filter((path) => !doubts.has(path));
  /** @param {string} path @param {string} [from] where the replay should start, once the answer is changed */
  const answering = (path, from) => (/** @type {import("./request.js").Answer} */ given) => change((old) => ({
    answers: { ...old.answers, [path]: given }, ...(from && given.answer !== old.answers[path]?.answer && { from }),
  }));
  const failed = detail.entries.filter(({ step }) => step.editable && !step.absorbed);
  const steps = (form.definition === "latest" && latest.data ? latest.data : detail.workflow).steps;
  const blocked = shown ? obstacle(shown, allowed) : "";

  return html`
    <${Dialog} wide title="Replay ${run.workflow}" submit="Replay" hint=${blocked || (shown && inBrief(shown))} disabled=${!shown || !current || Boolean(blocked)} onClose=${onClose}
      onSubmit=${() => post(route`/runs/${run.id}/replay`, { ...shown?.request, allow_repeats: allowed })}>
      <div class="stack roomy">
        ${[...doubts].map((path) => html`
          <${Resolver} key=${path} path=${path} effect=${detail.entries.find((entry) => entry.path === path)?.step.effect}
            resendable=${resendable.has(path)} given=${form.answers[path]} preview=${current ? shown : undefined} onChange=${answering(path)} />`)}
        <div class="row tops">
          <${Select} label="Start from" value=${form.from} onChange=${(/** @type {string} */ from) => change(() => ({ from }))}
            options=${[["failure", "The failure"], ["start", "The start"], ...steps.filter(({ id }) => id !== "start" && id !== "failure").map(({ id }) => [id, `Step ${id}`])]} />
          <${Choice} label="Definition" value=${form.definition} options=${DEFINITIONS} onChange=${(/** @type {string} */ definition) => change(() => ({ definition }))} />
        </div>
        <p class="muted">${aboutLatest(run, latest)}</p>
        ${settledByWord.map((path) => html`<${NewOutput} key=${path} path=${path} given=${form.answers[path]} onChange=${answering(path, "failure")} />`)}
        ${failed.map(({ path, step }) => html`
          <${Editor} key=${path} what="the input of ${path}" value=${step.input} draft=${form.edits[path]}
            onChange=${(/** @type {Form["input"]} */ draft) => change((old) => ({ edits: { ...old.edits, [path]: draft } }))} />`)}
        <${Editor} what="the run's input" value=${run.input} draft=${form.input} onChange=${(/** @type {Form["input"]} */ input) => change(() => ({ input }))} />
      </div>
      <div class="aside stack" aria-live="polite" aria-busy=${!current}>
        <h3>Preview</h3>
        <${Problem} error=${preview.error} />
        ${!shown && !preview.error && html`<${Loading} />`}
        ${shown && html`<${PreviewLists} preview=${shown} most=${40} />`}
        ${shown && shown.repeats.length > 0 && html`
          <div class="note bad">
            <${Check} checked=${allowed} onChange=${(/** @type {boolean} */ on) => setAllowedRepeats(on ? String(shown.repeats) : "")}>
              Allow ${plural(shown.repeats.length, "write")} to happen twice
            <//>
          </div>`}
      </div>
    <//>`;
}
