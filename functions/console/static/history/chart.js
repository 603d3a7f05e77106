import { html } from "../vendor/htm-preact.mjs";
import { capital, dateTime, duration, number, plural } from "../lib/format.js";
import { isOpen } from "../parts/status.js";

const MOST_BARS = 48;
const BAR_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 604800, 2592000];
/** From the foot of a bar upward. */
const OUTCOMES = ["failed", "cancelled", "skipped", "open", "succeeded"];

/** @param {Run} run */
const outcomeOf = (run) => (isOpen(run) ? "open" : run.status);

/** @param {Run[]} runs */
const tally = (runs) => OUTCOMES.map((outcome) => ({ outcome, count: runs.filter((run) => outcomeOf(run) === outcome).length }));

/** @param {Run[]} runs */
const inWords = (runs) => tally(runs).filter(({ count }) => count).map(({ outcome, count }) => `${count} ${outcome}`).join(", ") || "no runs";

/** The listed runs' outcomes by when they started. @param {{runs: Run[], partial: boolean}} props */
export function Chart({ runs, partial }) {
  const times = runs.map((run) => Date.parse(run.started_at));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const width = 1000 * (BAR_SECONDS.find((seconds) => last - first < seconds * 1000 * (MOST_BARS - 1)) ?? 31536000);
  const count = Math.max(MOST_BARS / 2, Math.floor(last / width) - Math.floor(first / width) + 1);
  const start = (Math.floor(last / width) - count + 1) * width;
  const bars = Array.from({ length: count }, (_, bar) => runs.filter((_run, at) => Math.floor((times[at] - start) / width) === bar));
  const tallest = Math.max(...bars.map((bar) => bar.length));

  return html`
    <section class="card chart" aria-label="Outcomes over time">
      <dl class="totals">
        ${tally(runs).toReversed().map(({ outcome, count: total }) => (total > 0 || outcome !== "skipped") && html`
          <div><dt><i class="fill is-${outcome}" />${outcome === "open" ? "In progress" : capital(outcome)}</dt><dd>${number(total)}</dd></div>`)}
      </dl>
      <div class="plot">
        <p class="axis muted"><span>${partial && `Only the ${plural(runs.length, "run")} on this page. `}Each bar is ${duration(width)}; the tallest has ${plural(tallest, "run")}</span></p>
        <div class="bars" role="img" aria-label="From ${dateTime(first)} to ${dateTime(last)}: ${inWords(runs)}">
          ${bars.map((bar, at) => html`
            <div title="${dateTime(start + at * width)}: ${inWords(bar)}">
              ${tally(bar).map(({ outcome, count: part }) => part > 0 && html`<i class="fill is-${outcome}" style=${{ height: `${(100 * part) / tallest}%` }} />`)}
            </div>`)}
        </div>
        <p class="axis muted"><span>${dateTime(start)}</span><span>${dateTime(start + count * width)}</span></p>
      </div>
    </section>`;
}
