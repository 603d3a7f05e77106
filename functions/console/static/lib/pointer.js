// Whether the pointer is on a live list. While it is, every list of the page holds still: one above would push it.
import { useWindowEvent } from "./hooks.js";

let pointing = false;

/** @param {PointerEvent} event @param {EventTarget | null} under */
function note({ pointerType }, under) {
  // A finger is not there between taps, and would never be seen to leave.
  const now = pointerType !== "touch" && under instanceof Element && under.closest(".steady") !== null;
  if (now === pointing) return;
  pointing = now;
  dispatchEvent(new Event("reprise:pointer"));
}

addEventListener("pointerover", (event) => note(event, event.target));
addEventListener("pointerout", (event) => note(event, event.relatedTarget));

export function usePointing() {
  useWindowEvent("reprise:pointer");
  return pointing;
}
