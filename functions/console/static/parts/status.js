import { html } from "../vendor/htm-preact.mjs";
import { capital } from "../lib/format.js";
import { Icon } from "./icon.js";

/** @type {Record<string, {tone: string, icon: string}>} Each has a shape of its own, so colour is never the only sign. */
const STATUSES = {
  queued: { tone: "plain", icon: "clock" },
  running: { tone: "info", icon: "spinner" },
  waiting: { tone: "warn", icon: "pause" },
  succeeded: { tone: "good", icon: "check" },
  failed: { tone: "bad", icon: "cross" },
  cancelled: { tone: "plain", icon: "stop" },
  skipped: { tone: "plain", icon: "skip" },
  unknown: { tone: "warn", icon: "question" },
  up: { tone: "good", icon: "check" },
  down: { tone: "bad", icon: "cross" },
  paused: { tone: "warn", icon: "pause" },
  undone: { tone: "plain", icon: "undo" },
};

/** @param {string} status */
export const lookOf = (status) => STATUSES[status] ?? { tone: "plain", icon: "ring" };

/** @param {{status: string}} runOrStep */
export const isOpen = ({ status }) => status === "queued" || status === "running" || status === "waiting";

/** @param {{tone: string, icon?: string, children: View}} props */
export function Badge({ tone, icon, children }) {
  return html`<span class="badge ${tone}">${icon && html`<${Icon} name=${icon} />`}${children}</span>`;
}

/** @param {{status: string}} props */
export function Status({ status }) {
  return html`<${Badge} ...${lookOf(status)}>${capital(status)}<//>`;
}

/** A failure's category and HTTP status. @param {{failure: Failure}} props */
export function Cause({ failure }) {
  return html`<code class="chip">${failure.category}${failure.status ? ` · ${failure.status}` : ""}</code>`;
}
