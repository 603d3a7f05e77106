import { html } from "../vendor/htm-preact.mjs";
import { withQuery } from "../lib/api.js";

/** A run's labels, each a link to the runs that have it. @param {{labels: Record<string, string>}} props */
export function Labels({ labels }) {
  const pairs = Object.entries(labels);
  return pairs.length > 0 && html`
    <span class="labels">
      ${pairs.map(([name, text]) => html`
        <a key=${name} class="chip" href=${withQuery("/", { label: `${name}:${text}` })}><span class="muted">${name}:</span>${text}</a>`)}
    </span>`;
}
