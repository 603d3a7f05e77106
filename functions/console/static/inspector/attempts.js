import { html } from "../vendor/htm-preact.mjs";
import { between, clock, duration, took } from "../lib/format.js";
import { Icon } from "../parts/icon.js";
import { Message } from "../parts/message.js";
import { Cause, lookOf } from "../parts/status.js";
import { Ago } from "../parts/time.js";

/** @param {Attempt} attempt */
const statusOf = (attempt) => (attempt.error ? "failed" : attempt.ended_at ? "succeeded" : "running");

/** What lay between an attempt and the next. @param {Attempt} attempt @param {Attempt | undefined} next @param {Step} step */
function gap(attempt, next, step) {
  if (!next) return step.retry_at && html`Next attempt <${Ago} time=${step.retry_at} />`;
  const wait = duration(between(attempt.ended_at ?? attempt.started_at, next.started_at));
  return next.execution === attempt.execution ? `Waited ${wait}` : `Replayed ${wait} later, as execution ${next.execution}`;
}

/** Every attempt of an action, on a timeline. @param {{step: Step}} props */
export function Attempts({ step }) {
  return html`
    <div>
      <h3>Attempts</h3>
      <ol class="timeline">
        ${step.attempts.map((attempt, at) => {
          const { tone, icon } = lookOf(statusOf(attempt));
          const after = gap(attempt, step.attempts[at + 1], step);
          return html`
            <li key=${attempt.number} class=${tone}>
              <${Icon} name=${icon} />
              <div class="attempt">
                <b>Attempt ${attempt.number}</b>
                ${attempt.error ? html`<${Cause} failure=${attempt.error} />` : html`<span>${statusOf(attempt)}</span>`}
                ${attempt.probe && html`<span class="muted">a probe, outside the retry budget</span>`}
                ${attempt.error?.in_doubt && html`<span class="muted">${step.effect?.resolved ? "resolved since" : "in doubt"}</span>`}
                <span class="muted when"><time dateTime=${attempt.started_at} title=${attempt.started_at}>${clock(attempt.started_at)}</time> · ${took(attempt)}</span>
              </div>
              ${attempt.error && attempt.error.message !== step.error?.message && html`<${Message} text=${attempt.error.message} />`}
              ${after && html`<p class="gap"><${Icon} name="clock" />${after}</p>`}
            </li>`;
        })}
      </ol>
    </div>`;
}
