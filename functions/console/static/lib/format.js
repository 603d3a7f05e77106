/** @param {number} count */
export const number = (count) => count.toLocaleString("en-US");

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {[string, number][]} */
export const UNITS = [["d", 86400], ["h", 3600], ["m", 60], ["s", 1]];

/** A length of time, to two units. @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 59950) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  const at = UNITS.findIndex(([, length]) => seconds >= length);
  const [[large, largeLength], [small, smallLength]] = UNITS.slice(at, at + 2);
  const rest = Math.floor((seconds % largeLength) / smallLength);
  return `${Math.floor(seconds / largeLength)}${large}${rest ? ` ${rest}${small}` : ""}`;
}

/** Milliseconds from one time to another, or to now. @param {string} from @param {string | null} to */
export const between = (from, to) => (to ? Date.parse(to) : Date.now()) - Date.parse(from);

/** @param {{started_at: string | null, ended_at: string | null}} span */
export const took = (span) => (span.started_at ? duration(between(span.started_at, span.ended_at)) : "");

/** @param {string} time */
export function relative(time) {
  const seconds = Math.round(between(time, null) / 1000);
  if (seconds >= 0 && seconds < 10) return "just now";
  const [letter, length] = UNITS.find(([, unit]) => Math.abs(seconds) >= unit) ?? ["s", 1];
  const amount = `${Math.round(Math.abs(seconds) / length)}${letter}`;
  return seconds > 0 ? `${amount} ago` : `in ${amount}`;
}

/** @type {Intl.DateTimeFormatOptions} */
const HOURS = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
const clockFormat = new Intl.DateTimeFormat(undefined, { ...HOURS, fractionalSecondDigits: 3 });
const dateFormat = new Intl.DateTimeFormat(undefined, { ...HOURS, month: "short", day: "numeric", timeZoneName: "short" });
const yearFormat = new Intl.DateTimeFormat(undefined, { ...HOURS, year: "numeric", month: "short", day: "numeric", timeZoneName: "short" });
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });

/** @param {string} time */
export const clock = (time) => clockFormat.format(new Date(time));

/** @param {string | number} time */
export const dateTime = (time) => (new Date(time).getFullYear() === new Date().getFullYear() ? dateFormat : yearFormat).format(new Date(time));

/** @param {string | number} time */
export const day = (time) => dayFormat.format(new Date(time));

/** A schedule's tick by the clock of its zone, which is how its cron reads. @param {string} time @param {string} timeZone */
export function tickIn(time, timeZone) {
  try {
    return new Date(time).toLocaleString(undefined, { ...HOURS, second: undefined, weekday: "short", year: "numeric", month: "short", day: "numeric", timeZone });
  } catch {
    return dateTime(time); // The browser does not know the zone.
  }
}

/** @param {number} size */
export const bytes = (size) => (size < 1024 ? `${size} B` : size < 2 ** 20 ? `${Math.round(size / 1024)} KiB` : `${(size / 2 ** 20).toFixed(1)} MiB`);

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} version */
export const shortVersion = (version) => version.slice(0, 8);

/** The end of a run's id, since its start is the time. @param {string} id */
export const shortId = (id) => id.slice(-8);

/** A workflow, with the step if there is one. @param {{workflow: string, step: string | null}} place */
export const where = ({ workflow, step }) => (step ? `${workflow} › ${step}` : workflow);
