import { html, useState } from "../vendor/htm-preact.mjs";

const HEAD = 140;
const TAIL = 160;

/** An error's message. A long one loses its middle, since the cause is often at the end. @param {{text: string}} props */
export function Message({ text }) {
  const [whole, setWhole] = useState(false);
  const characters = [...text];
  if (characters.length <= (HEAD + TAIL) * 1.25) return html`<p class="message">${text}</p>`;
  return html`
    <p class="message">${whole ? text : `${characters.slice(0, HEAD).join("")} … ${characters.slice(-TAIL).join("")}`}</p>
    <button type="button" class="link unfold" aria-expanded=${whole} onClick=${() => setWhole(!whole)}>${whole ? "Show less" : "Show the whole message"}</button>`;
}
