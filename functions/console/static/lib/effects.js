// How the states of an effect, which the API gives, are named and drawn.

/** @typedef {{label: string, tone: string, icon: string}} Look */

/** @type {Record<string, Look>} */
export const EFFECTS = {
  held: { label: "Held", tone: "warn", icon: "pause" },
  in_doubt: { label: "In doubt", tone: "warn", icon: "question" },
  in_flight: { label: "In flight", tone: "info", icon: "spinner" },
  applied: { label: "Applied", tone: "good", icon: "check" },
  undone: { label: "Undone", tone: "plain", icon: "undo" },
  not_applied: { label: "Not applied", tone: "plain", icon: "stop" },
};

/** @type {Record<string, string>} */
export const MODES = {
  safe: "safe to repeat",
  key: "sends a key, which the service is trusted to honour",
  careful: "sends a key, but does not rely on it",
  none: "sends no key",
};
