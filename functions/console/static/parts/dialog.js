import { html, useLayoutEffect, useRef, useState } from "../vendor/htm-preact.mjs";
import { useAction } from "../lib/hooks.js";
import { Icon } from "./icon.js";
import { Problem } from "./states.js";

/** A browser submits a form on Enter in these controls, where the reader means to choose and not to act. @param {KeyboardEvent} event */
function holdEnter(event) {
  if (event.key === "Enter" && event.target instanceof Element && event.target.matches("[type=checkbox], [type=radio], select")) event.preventDefault();
}

/** @param {{onKeep: () => void, onDiscard: () => void}} props */
function Discard({ onKeep, onDiscard }) {
  const keep = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => keep.current?.focus(), []);
  return html`
    <div class="dialog-foot">
      <span role="alert"><b>Discard what you typed?</b></span>
      <button type="button" class="button" ref=${keep} onClick=${onKeep}>Keep editing</button>
      <button type="button" class="button danger" onClick=${onDiscard}>Discard</button>
    </div>`;
}

/**
 * A modal form with one action. It closes once the action has succeeded, and shows its error otherwise.
 * It asks before it drops what was typed into a text area.
 * @param {{title: string, submit: string, onSubmit: () => Promise<unknown>, onClose: () => void,
 *   disabled?: boolean, danger?: boolean, wide?: boolean, hint?: string, children: View}} props
 */
export function Dialog({ title, submit, onSubmit, onClose, disabled, danger, wide, hint, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const typedIn = useRef(/** @type {Set<HTMLTextAreaElement>} */ (new Set())).current;
  const [asking, setAsking] = useState(false);
  const action = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // Closing the element, rather than removing it, gives the focus back to where it was.
  const close = () => dialog.current?.close();
  const draft = () => [...typedIn].findLast((area) => area.isConnected);

  function resume() {
    setAsking(false);
    draft()?.focus();
  }

  /** @param {Event} event */
  function leave(event) {
    event.preventDefault();
    if (draft()) setAsking(true);
    else close();
  }

  /** Escape is taken here too, because a browser lets a page refuse `cancel` only once in a row. @param {KeyboardEvent} event */
  function escape(event) {
    if (event.key !== "Escape") return;
    leave(event);
    if (asking) resume();
  }

  /** @param {Event} event */
  function send(event) {
    event.preventDefault();
    if (!disabled && !asking) void action.run(() => onSubmit().then(close));
  }

  return html`
    <dialog ref=${dialog} class=${wide ? "wide" : ""} aria-labelledby="dialog-title" onClose=${onClose} onCancel=${leave} onKeyDown=${escape}>
      <form onSubmit=${send} onKeyPress=${holdEnter} onInput=${(/** @type {Event} */ { target }) => target instanceof HTMLTextAreaElement && typedIn.add(target)}>
        <div class="dialog-head">
          <h2 id="dialog-title">${title}</h2>
          <button type="button" class="button quiet" aria-label="Close" onClick=${leave}><${Icon} name="close" /></button>
        </div>
        <div class="dialog-body">${children}</div>
        <${Problem} error=${action.error} />
        ${asking ? html`<${Discard} onKeep=${resume} onDiscard=${close} />` : html`
          <div class="dialog-foot">
            <span class="muted">${hint}</span>
            <button type="button" class="button" onClick=${leave}>Back</button>
            <button class="button ${danger ? "danger" : "primary"}" disabled=${disabled} aria-busy=${action.busy}>${submit}</button>
          </div>`}
      </form>
    </dialog>`;
}
