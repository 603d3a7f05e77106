import { html } from "../vendor/htm-preact.mjs";
import { number, plural } from "../lib/format.js";
import { byItem } from "../lib/kinds.js";
import { Ago } from "../parts/time.js";

/** @type {Record<string, (name: string) => string>} */
const AWAITED = { gate: () => "an approval", service: (name) => `the service ${name}`, event: (name) => `the event ${name}` };

/** What an open step is at, as the rest of a sentence that begins with its name. @param {{step: Step}} props */
export function Doing({ step }) {
  const { waiting_for: awaited, counts } = step;
  if (awaited) return `waits for ${AWAITED[awaited.kind]?.(awaited.name) ?? awaited.name}`;
  if (step.retry_at) return html`tries again <${Ago} time=${step.retry_at} />`;
  if (counts && byItem(step)) return `has done ${number(counts.succeeded + counts.failed)} of ${plural(counts.total, "item")}`;
  if (counts) return step.wake_at ? html`begins its next round <${Ago} time=${step.wake_at} />` : `is in round ${number(Math.max(0, counts.total - 1))}`;
  return step.wake_at ? html`ends <${Ago} time=${step.wake_at} />` : "is running";
}
