import { html, useState } from "../vendor/htm-preact.mjs";
import { post } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { setParams } from "../lib/router.js";
import { Dialog } from "../parts/dialog.js";
import { Check, Choice, DEFINITIONS, Input } from "../parts/fields.js";
import { loaded, Note } from "../parts/states.js";
import { Alone, LeftOut, Selected } from "./selection.js";

/** Previews and starts the replay of many failed runs. @param {{selection: import("./selection.js").Selection, onClose: () => void}} props */
export function BulkReplayDialog({ selection, onClose }) {
  const [definition, setDefinition] = useState("recorded");
  const [repeats, setRepeats] = useState(false);
  const [rate, setRate] = useState("10");
  const request = { ...selection, definition, allow_repeats: repeats };
  /** @type {import("../lib/hooks.js").Resource<Bulk>} */
  const preview = useResource(() => post("/replays", { ...request, preview: true }), JSON.stringify(request));
  const total = preview.data?.total ?? 0;
  const amount = `${preview.data?.counting ? "at least " : ""}${plural(total, "run")}`;

  async function start() {
    /** @type {Bulk} */
    const bulk = await post("/replays", { ...request, per_second: Number(rate) });
    setParams({ bulk: bulk.id });
    scrollTo(0, 0);
  }

  return html`
    <${Dialog} title="Replay failed runs" submit="Replay ${amount}" disabled=${!preview.fresh || (total === 0 && !preview.data?.counting)} onSubmit=${start} onClose=${onClose}>
      <p>Every failed run that matches, listed or not, resumes from its failure and reuses what succeeded.</p>
      <${Selected} selection=${selection} />
      <div class="row tops">
        <${Choice} label="Definition" value=${definition} options=${DEFINITIONS} onChange=${setDefinition} />
        <${Input} label="Replays per second" type="number" required step="any" value=${rate} onChange=${setRate} />
      </div>
      <${Check} checked=${repeats} onChange=${setRepeats}>Include runs in which a write may happen twice<//>
      <div class="stack" aria-live="polite">
        ${loaded(preview, ({ alone, left_out: reasons }) => html`
          <p class="lead">Preview: ${amount} would be replayed</p>
          ${alone > 0 && html`<${Note} tone="warn"><${Alone} runs=${alone} /><//>`}
          ${reasons.length > 0 && html`<${Note} tone="warn"><${LeftOut} reasons=${reasons} /><//>`}`)}
      </div>
    <//>`;
}
