import { html, useLayoutEffect, useRef, useState } from "../vendor/htm-preact.mjs";
import { get, route } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { useResource, useSettled } from "../lib/hooks.js";
import { acrossItems, inAnyItem } from "../lib/plan.js";
import { Dialog } from "../parts/dialog.js";
import { Check, Choice, DEFINITIONS, Select } from "../parts/fields.js";
import { Loading, Problem } from "../parts/states.js";
import { RunInputEditor, StepInputEditor } from "./editors.js";
import { countOf, PreviewLists, previewReplay } from "./preview.js";
import { rebased, requestOf } from "./request.js";
import { NewOutput, Resolver } from "./resolvers.js";
import { startReplay } from "./start.js";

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

/** A control for each step, folded away where a loop has the step many times. @param {{paths: string[], what: string, show: (path: string) => View}} props */
function PerStep({ paths, what, show }) {
  return acrossItems(paths).map((same) => same.length === 1 ? show(same[0]) : html`
    <details class="more" key=${inAnyItem(same[0])}><summary>${what} ${inAnyItem(same[0])} in one item</summary><div class="stack">${same.map(show)}</div></details>`);
}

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
    const inputs = Object.keys(settled.edits).filter((path) => settled.edits[path]);
    return { request, asked: inputs, ...(await previewReplay(run, { ...request, inputs })) };
  }, settled);
  const shown = preview.error ? undefined : preview.data;
  const answered = preview.fresh && form === settled;
  const outdated = answered && shown ? rebased(form.edits, shown.request, shown) : [];
  const current = answered && outdated.length === 0;
  useLayoutEffect(() => {
    if (outdated.length > 0) setForm((old) => (old === form ? { ...old, edits: { ...old.edits, ...Object.fromEntries(outdated) } } : old));
  });

  // Leave is given for one list of repeats, and lapses when the list changes.
  const [allowedRepeats, setAllowedRepeats] = useState("");
  const allowed = Boolean(shown?.repeats.length) && allowedRepeats === String(shown?.repeats);

  // A question stays on the form once it has been answered and has left the preview.
  const needed = useRef(/** @type {Set<string>} */ (new Set())).current;
  for (const path of shown?.unresolved ?? []) needed.add(path);
  const resendable = useRef(/** @type {Set<string>} */ (new Set())).current;
  for (const path of shown?.resendable ?? []) resendable.add(path);
  // What reads an output stays in sight while that is half typed, and there is no preview.
  const readers = Object.assign(useRef({}).current, shown?.readers);
  const effects = new Map(detail.entries.map(({ path, step }) => [path, step.effect]));
  const resolvable = detail.entries.filter(({ step }) => step.effect?.resolvable);
  const doubts = new Set([...needed, ...resolvable.filter(({ step }) => step.status !== "succeeded").map(({ path }) => path)]);
  const settledByWord = resolvable.map(({ path }) => path).filter((path) => !doubts.has(path));
  /** @param {string} [from] where the replay should start, once an answer is changed */
  const asking = (from) => ({
    answers: form.answers,
    readers: readers,
    onAnswer: (/** @type {string[]} */ paths, /** @type {import("./request.js").Answer} */ given) => change((old) => ({
      answers: { ...old.answers, ...Object.fromEntries(paths.map((path) => [path, given])) },
      ...(from && given.answer !== old.answers[paths[0]]?.answer && { from }),
    })),
  });
  const failed = detail.entries.filter(({ step }) => step.editable && !step.absorbed).map(({ path }) => path);
  const steps = (form.definition === "latest" && latest.data ? latest.data : detail.workflow).steps;
  const blocked = shown ? obstacle(shown, allowed) : "";

  return html`
    <${Dialog} wide title="Replay ${run.workflow}" submit="Replay" hint=${blocked || (shown && inBrief(shown))} disabled=${!shown || !current || Boolean(blocked)} onClose=${onClose}
      onSubmit=${() => startReplay(run, { ...shown?.request, execution, allow_repeats: allowed })}>
      <div class="stack roomy">
        ${acrossItems(doubts).map((paths) => html`
          <${Resolver} key=${paths.length > 1 ? inAnyItem(paths[0]) : paths[0]} paths=${paths} effectOf=${(/** @type {string} */ path) => effects.get(path)}
            resendable=${resendable} preview=${current ? shown : undefined} ...${asking()} />`)}
        <div class="row tops">
          <${Select} label="Start from" value=${form.from} onChange=${(/** @type {string} */ from) => change(() => ({ from }))}
            options=${[["failure", "The failure"], ["start", "The start"], ...steps.filter(({ id }) => id !== "start" && id !== "failure").map(({ id }) => [id, `Step ${id}`])]} />
          <${Choice} label="Definition" value=${form.definition} options=${DEFINITIONS} onChange=${(/** @type {string} */ definition) => change(() => ({ definition }))} />
        </div>
        <p class="muted">${aboutLatest(run, latest)}</p>
        <${PerStep} paths=${settledByWord} what="Give an output to" show=${(/** @type {string} */ path) => html`<${NewOutput} key=${path} path=${path} ...${asking("failure")} />`} />
        <${PerStep} paths=${failed} what="Edit the input of" show=${(/** @type {string} */ path) => html`
          <${StepInputEditor} key=${path} path=${path} draft=${form.edits[path]} next=${preview.data?.inputs[path]} previewed=${current && shown?.asked.includes(path)}
            onChange=${(/** @type {Form["input"]} */ draft) => change((old) => ({ edits: { ...old.edits, [path]: draft } }))} />`} />
        <${RunInputEditor} run=${run} draft=${form.input} onChange=${(/** @type {Form["input"]} */ input) => change(() => ({ input }))} />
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
