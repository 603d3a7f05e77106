import { html, useState } from "../vendor/htm-preact.mjs";
import { post, route } from "../lib/api.js";
import { capital } from "../lib/format.js";
import { Dialog } from "./dialog.js";
import { Icon } from "./icon.js";
import { tell } from "./notice.js";

const EFFECTS = {
  service: {
    pause: "Its steps are parked and send nothing, for as long as it is paused. They spend no attempts.",
    resume: "It counts as up at once, and its parked steps go on, oldest first. If it still fails, they spend their attempts until it counts as down again.",
  },
  workflow: {
    pause: "Its new runs are accepted and queued, until it is resumed. Runs under way go on.",
    resume: "Its queued runs start, in the order in which they were accepted.",
  },
};

/** Pauses or resumes a service or a workflow, after asking. @param {{kind: "service" | "workflow", name: string, verb: "pause" | "resume"}} props */
export function PauseButton({ kind, name, verb }) {
  // The dialog keeps its verb, though someone else may pause or resume meanwhile.
  const [asked, setAsked] = useState(/** @type {typeof verb | null} */ (null));
  async function send() {
    await post(route`/${`${kind}s`}/${name}/${String(asked)}`);
    tell(`The ${kind} ${name} is ${asked}d.`);
  }
  return html`
    <button class="button" onClick=${() => setAsked(verb)}>
      <${Icon} name=${verb === "pause" ? "pause" : "play"} />${capital(verb)}<span class="unseen"> ${name}</span>
    </button>
    ${asked && html`
      <${Dialog} title="${capital(asked)} ${name}?" submit="${capital(asked)} the ${kind}" onSubmit=${send} onClose=${() => setAsked(null)}>
        <p>${EFFECTS[kind][asked]}</p>
      <//>`}`;
}
