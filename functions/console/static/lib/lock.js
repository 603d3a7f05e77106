// Whether the sign-in screen stands in place of the page, and why.

/** @type {"" | "refused" | "signed-out"} */
export let lockedBy = "";

/** Puts the sign-in screen in place of the page. @param {"refused" | "signed-out"} reason */
export function lock(reason) {
  lockedBy ||= reason;
  dispatchEvent(new Event("reprise:lock"));
}
