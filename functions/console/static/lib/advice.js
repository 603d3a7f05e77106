// What a failure's category means for the person who has to deal with it.

/** @type {Record<string, string>} */
const TRANSIENT = {
  timeout: "No answer came in time.",
  network: "The service could not be reached.",
  rate_limited: "The service asked for fewer requests.",
  unavailable: "The service reported a fault of its own.",
  crash: "The process died during the attempt.",
};

/** @type {Record<string, string>} */
const PERMANENT = {
  auth: "Check the secret and what it is allowed to do.",
  not_found: "Check the address and the ids in it.",
  bad_request: "The request was turned down as it is. Edit the input or fix the workflow.",
  expression: "Fix the expression and replay with the latest definition, or change the input.",
  too_large: "A value is over a limit.",
  rejected: "Someone said no. A replay asks again.",
  failed: "The step itself reported the failure.",
};

/** @typedef {{label: string, tone: string, icon: string, text: string}} Advice */

/** @type {Advice} For a run that its workflow's own timeout stopped. */
export const RUN_TIMEOUT = { label: "Looks transient", tone: "info", icon: "clock", text: "A replay carries on from there, with the whole timeout again." };

/** @param {Failure} failure @returns {Advice} */
export function advice({ category }) {
  if (category in TRANSIENT) return { label: "Looks transient", tone: "info", icon: "clock", text: `${TRANSIENT[category]} A replay may be enough.` };
  if (category in PERMANENT) return { label: "Needs a change", tone: "bad", icon: "edit", text: PERMANENT[category] };
  return { label: "Needs a decision", tone: "warn", icon: "question", text: "The write may or may not have happened. Find out from the service, then resolve it." };
}
