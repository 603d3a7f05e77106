import { html, useLayoutEffect, useRef } from "../vendor/htm-preact.mjs";
import { useAction } from "../lib/hooks.js";
import { Icon } from "./icon.js";
import { Problem } from "./states.js";

/**
 * A modal form with one action. It closes once the action has succeeded, and shows its error otherwise.
 * @param {{title: string, submit: string, onSubmit: () => Promise<unknown>, onClose: () => void,
 *   disabled?: boolean, danger?: boolean, wide?: boolean, hint?: string, children: View}} props
 */
export function Dialog({ title, submit, onSubmit, onClose, disabled, danger, wide, hint, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const action = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // Closing the element, rather than removing it, gives the focus back to where it was.
  const close = () => dialog.current?.close();

  /** @param {Event} event */
  function send(event) {
    event.preventDefault();
    if (!disabled) void action.run(() => onSubmit().then(close));
  }

  return html`
    <dialog ref=${dialog} class=${wide ? "wide" : ""} aria-labelledby="dialog-title" onClose=${onClose}>
      <form onSubmit=${send}>
        <div class="dialog-head">
          <h2 id="dialog-title">${title}</h2>
          <button type="button" class="button quiet" aria-label="Close" onClick=${close}><${Icon} name="close" /></button>
        </div>
        <div class="dialog-body">${children}</div>
        <${Problem} error=${action.error} />
        <div class="dialog-foot">
          <span class="muted">${hint}</span>
          <button type="button" class="button" onClick=${close}>Back</button>
          <button class="button ${danger ? "danger" : "primary"}" disabled=${disabled} aria-busy=${action.busy}>${submit}</button>
        </div>
      </form>
    </dialog>`;
}
