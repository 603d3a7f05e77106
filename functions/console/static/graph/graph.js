import { html, useLayoutEffect, useRef, useState } from "../vendor/htm-preact.mjs";
import { number, plural } from "../lib/format.js";
import { byItem, turnOf } from "../lib/kinds.js";
import { isWrite, summary } from "../lib/plan.js";
import { Icon } from "../parts/icon.js";
import { lookOf } from "../parts/status.js";
import { layout } from "./layout.js";

const MARGIN = 20;
const SMALLEST_ZOOM = 0.72;
/** A wider graph does not fit beside the step's panel, even at the smallest zoom. */
const BROAD = 880;

/** @param {import("./layout.js").Box} box */
const placed = ({ x, y, width, height }) => ({ left: x, top: y, width, height });

/** A line's path, with rounded corners and its arrowhead. @param {import("./layout.js").Line} line */
function Line({ points, taken, failure, arrow }) {
  const corners = points.slice(1, -1).map(([x, y], at) => {
    /** @param {import("./layout.js").Point} other */
    const toward = ([ox, oy]) => `${x + Math.max(-8, Math.min(8, (ox - x) / 2))} ${y + Math.max(-8, Math.min(8, (oy - y) / 2))}`;
    return `L${toward(points[at])}Q${x} ${y} ${toward(points[at + 2])}`;
  });
  const end = points[points.length - 1].join(" ");
  return html`
    <g class="line ${taken ? "taken" : ""} ${failure ? "failure" : ""}">
      <path d="M${points[0].join(" ")}${corners.join("")}L${end}" />
      ${arrow && html`<path class="arrow" d="M${end}l-4.5 -7h9Z" />`}
    </g>`;
}

/** @param {StepNode} node @param {Step | undefined} step */
function caption(node, step) {
  if (step?.counts) {
    const { total, succeeded, failed } = step.counts;
    if (!byItem(step)) return `${step.status === "succeeded" ? "" : `${step.status} · `}${plural(total, "round")}`;
    return failed ? `${number(failed)} of ${number(total)} failed` : `${number(succeeded)} of ${number(total)} done`;
  }
  if (!step || step.status === "succeeded") return summary(node);
  if (step.waiting_for && step.waiting_for.kind !== "gate") return `waits for ${step.waiting_for.name}`;
  if (step.effect?.resolved && step.error) return `resolved · ${summary(node)}`;
  if (step.status !== "failed" || !step.error) return `${step.status} · ${summary(node)}`;
  return [...new Set([step.absorbed ? "handled" : "failed", step.error.status ?? step.error.category])].join(" · ");
}

/** @param {{card: import("./layout.js").Card, step?: Step, ofRun: boolean, selected: boolean, onSelect: (id: string) => void}} props */
function Card({ card, step, ofRun, selected, onSelect }) {
  const { node } = card;
  const look = step && lookOf(step.status);
  const state = step?.absorbed ? "handled" : (step?.status ?? (ofRun ? "unreached" : "planned"));
  const tries = step?.attempts.length ?? 0;
  return html`
    <button class="node ${look?.tone ?? ""} is-${state}" style=${placed(card)} data-step=${node.id}
      aria-pressed=${selected} title=${node.description ?? `${node.id}: ${summary(node)}`} onClick=${() => onSelect(node.id)}>
      <span class="node-kind"><${Icon} name=${node.kind} /></span>
      <span class="node-text">
        <span class="node-name"><b>${node.id}</b>${isWrite(node, step) && html`<i>write</i>`}${node.if !== null && html`<i>if</i>`}</span>
        <small>${caption(node, step)}${tries > 1 && ` · ${tries} tries`}</small>
      </span>
      ${look && html`<${Icon} name=${look.icon} />`}
      ${ofRun && html`<span class="unseen">${step?.status ?? "not reached"}</span>`}
    </button>`;
}

/**
 * A workflow's graph. With `records` it shows the path that a run took, and with `items` which item of each foreach that is.
 * @param {{steps: StepNode[], records?: import("./layout.js").Records, items?: Map<string, number>, selected: string, onSelect: (id: string) => void}} props
 */
export function Graph({ steps, records, items, selected, onSelect }) {
  const shape = layout(steps, records ?? (() => undefined));
  const viewport = useRef(/** @type {HTMLElement | null} */ (null));
  const [room, setRoom] = useState(0);
  const zoom = Math.max(SMALLEST_ZOOM, Math.min(1, room / (shape.width + 2 * MARGIN)));

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry.contentRect.width));
    if (viewport.current) observer.observe(viewport.current);
    return () => observer.disconnect();
  }, []);

  // Scrolls the graph alone: scrollIntoView would move the page as well.
  useLayoutEffect(() => {
    const view = viewport.current?.getBoundingClientRect();
    const card = viewport.current?.querySelector("[aria-pressed=true]")?.getBoundingClientRect();
    if (!view || !card) return;
    viewport.current?.scrollBy(
      card.left < view.left || card.right > view.right ? card.left - view.left - (view.width - card.width) / 2 : 0,
      card.top < view.top || card.bottom > view.bottom ? card.top - view.top - view.height / 3 : 0,
    );
  }, [selected, room > 0]);

  return html`
    <div class="graph ${shape.width > BROAD ? "broad" : ""}" ref=${viewport}>
      <div class="canvas" style=${{ width: shape.width, height: shape.height, zoom: String(zoom), borderWidth: MARGIN }}>
        ${shape.frames.map((frame) => html`
          <div class="frame" key=${frame.node.id} style=${placed(frame)}>
            ${items?.has(frame.node.id) && html`<span>${turnOf(frame.node)} ${items.get(frame.node.id)}</span>`}
          </div>`)}
        <svg width=${shape.width} height=${shape.height} aria-hidden="true">${shape.lines.map(Line)}</svg>
        ${shape.labels.map((label) => html`
          <span class="label ${label.kind} ${label.taken ? "taken" : ""}" style=${placed(label)}>${label.text}</span>`)}
        ${shape.cards.map((card) => html`
          <${Card} key=${card.node.id} card=${card} step=${records?.(card.node)} ofRun=${Boolean(records)}
            selected=${card.node.id === selected} onSelect=${onSelect} />`)}
      </div>
    </div>
    <p class="graph-key muted">
      ${records && html`<span><i class="taken" />Path taken</span>`}
      <span><i />${records ? "Not taken" : "Next step"}</span>
      <span><i class="failure" />Failure edge</span>
    </p>`;
}
