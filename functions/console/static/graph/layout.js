// Lays a workflow out from top to bottom. Workflows nest and never cross, so each list of steps is
// a rectangle with a spine: branches stand side by side, and failure paths to the right of their step.
import { chooses } from "../lib/kinds.js";
import { bare, isWrite, takes } from "../lib/plan.js";

/**
 * @typedef {[number, number]} Point
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {Box & {node: StepNode}} Card
 * @typedef {Box & {text: string, kind: "case" | "when" | "end", taken: boolean}} Label
 * @typedef {{points: Point[], taken: boolean, failure?: boolean, arrow?: boolean}} Line
 * @typedef {{cards: Card[], frames: Card[], labels: Label[], lines: Line[]}} Marks
 * @typedef {Marks & {width: number, height: number, spine: number}} Shape
 * @typedef {{from: Point, floor: number, target: string | null, taken: boolean}} Jump
 * @typedef {(node: StepNode) => Step | undefined} Records
 */

const CARD = { width: 204, height: 50 };
const LABEL_HEIGHT = 22;
const LINE_HEIGHT = 15;
/** A line of a label: whole words where they fit. */
const LINE = /\S.{0,22}(?=\s|$)|\S{23}/gu;
const GAP = 26;
const PADDING = 14;

/** @param {number} width @param {number} height @param {number} spine @returns {Shape} */
const blank = (width, height, spine) => ({ width, height, spine, cards: [], frames: [], labels: [], lines: [] });

/** Draws a shape into another, which grows to hold it. @param {Shape} into @param {Shape} shape @param {number} dx @param {number} dy */
function draw(into, shape, dx, dy) {
  /** @template {Box} B @param {B} box */
  const moved = (box) => ({ ...box, x: box.x + dx, y: box.y + dy });
  into.cards.push(...shape.cards.map(moved));
  into.frames.push(...shape.frames.map(moved));
  into.labels.push(...shape.labels.map(moved));
  into.lines.push(...shape.lines.map((line) => ({ ...line, points: line.points.map(([x, y]) => /** @type {Point} */ ([x + dx, y + dy])) })));
  into.width = Math.max(into.width, dx + shape.width);
  into.height = Math.max(into.height, dy + shape.height);
}

/** @param {string} text */
const linesOf = (text) => text.match(LINE) ?? [""];

/** @param {string} text */
const heightOf = (text) => LABEL_HEIGHT + (linesOf(text).length - 1) * LINE_HEIGHT;

/** @param {Label["kind"]} kind @param {string} text @param {number} x its middle @param {number} y @param {boolean} taken @returns {Label} */
function label(kind, text, x, y, taken) {
  const lines = linesOf(text);
  const width = Math.max(...lines.map((line) => line.length)) * 6.7 + 22;
  return { kind, text: lines.join("\n"), taken, x: x - width / 2, y, width, height: heightOf(text) };
}

/** A card grows to hold its step's name beside its icons and tags. @param {StepNode} node */
const widthOf = (node) => Math.max(CARD.width, 84 + node.id.length * 8 + (isWrite(node) ? 40 : 0) + (node.if === null ? 0 : 22));

/** Whether the run went on from a step by its ordinary way out. @param {Step | undefined} step */
const passed = (step) => ["succeeded", "skipped", "undone"].includes(step?.status ?? "");

/** Whether the run left a list at its end. @param {StepNode[]} steps @param {Records} records */
function finished(steps, records) {
  const last = steps.at(-1);
  return !last || passed(records(last)) || Boolean(records(last)?.absorbed);
}

/** A step's card and, for a container, its branches in a frame. @param {StepNode} node @param {Records} records */
function body(node, records) {
  const card = { ...CARD, width: widthOf(node), y: 0, node };
  if (node.branches.length === 0) return { ...blank(card.width, card.height, card.width / 2), cards: [{ ...card, x: 0 }] };
  const step = records(node);
  const branches = node.branches.map((branch) => sequence(branch.steps, records));
  const isSwitch = chooses(node);
  const fork = CARD.height + 16;
  const cases = node.branches.map((branch) => (branch.if === null ? "otherwise" : bare(branch.if)));
  const top = fork + (isSwitch ? Math.max(...cases.map(heightOf)) + 30 : 20);
  const join = top + Math.max(...branches.map((branch) => branch.height)) + 16;
  const shape = blank(0, join + PADDING, 0);

  let x = PADDING;
  const packed = branches.map((branch) => (x += branch.width + PADDING) - branch.width - PADDING + branch.spine);
  const middle = (packed[0] + packed[packed.length - 1]) / 2;
  const spine = (shape.spine = Math.max(middle, card.width / 2 + PADDING));
  const spines = packed.map((lane) => lane + spine - middle);
  x = Math.max(x + spine - middle, spine + card.width / 2 + PADDING);
  shape.cards.push({ ...card, x: spine - card.width / 2 });
  shape.frames.push({ x: 0, y: CARD.height / 2, width: x, height: shape.height - CARD.height / 2, node });
  branches.forEach((branch, at) => {
    const { steps } = node.branches[at];
    const lane = spines[at];
    const taken = isSwitch ? step?.branch === at : steps.some(records);
    shape.lines.push(
      { points: [[spine, CARD.height], [spine, fork], [lane, fork], [lane, top]], taken, arrow: true },
      { points: [[lane, top + branch.height], [lane, join], [spine, join], [spine, shape.height]], taken: taken && finished(steps, records) },
    );
    if (isSwitch) shape.labels.push(label("case", cases[at], lane, fork + 10, taken));
    draw(shape, branch, lane - branch.spine, top);
  });
  shape.width = x;
  return shape;
}

/** A step with its failure paths. @param {StepNode} node @param {Records} records */
function block(node, records) {
  /** @type {Shape} */
  const shape = body(node, records);
  const step = records(node);
  const bottom = shape.height;
  const side = shape.spine + widthOf(node) / 2;
  const level = CARD.height / 2 - (node.branches.length > 0 ? 12 : 0);
  /** @type {{lane: number, y: number, edge: Edge, taken: boolean}[]} */
  const onward = [];

  node.on_failure.forEach((edge, at) => {
    const path = sequence(edge.steps, records);
    const lane = shape.width + GAP + path.spine;
    const taken = step?.edge === at;
    const when = label("when", `on ${takes(edge)}`, lane, level + 14, taken);
    const top = CARD.height + 4 + when.height;
    shape.lines.push({ points: [[side, level], [lane, level], [lane, top]], taken, failure: true, arrow: edge.steps.length > 0 });
    shape.labels.push(when);
    draw(shape, path, lane - path.spine, top);

    const y = top + path.height + (edge.steps.length > 0 ? 14 : 0);
    const through = taken && finished(edge.steps, records);
    shape.lines.push({ points: [[lane, top + path.height], [lane, y]], taken: through, failure: true });
    const end = label("end", edge.then === "jump" ? `go to ${edge.target}` : `then ${edge.then}`, lane, y, through);
    shape.labels.push(end);
    shape.height = Math.max(shape.height, y + end.height);
    if (edge.then === "continue" || edge.then === "jump") onward.push({ lane, y: y + end.height, edge, taken: taken && step.absorbed });
  });

  const floor = shape.height + 12;
  if (onward.length > 0) shape.height = floor + 8;
  /** @type {Jump[]} */
  const jumps = [];
  for (const { lane, y, edge, taken } of onward) {
    if (edge.then === "jump") jumps.push({ from: [lane, y], floor: floor + 8, target: edge.target, taken });
    else shape.lines.push({ points: [[lane, y], [lane, floor], [shape.spine, floor], [shape.spine, shape.height]], taken, failure: true });
  }
  return { shape, bottom, jumps, rejoined: onward.some(({ edge, taken }) => taken && edge.then === "continue") };
}

/** @param {StepNode[]} steps @param {Records} records @returns {Shape} */
function sequence(steps, records) {
  if (steps.length === 0) return blank(CARD.width - 24, 0, CARD.width / 2 - 12); // Room for an edge's labels.
  const blocks = steps.map((node) => block(node, records));
  const spine = Math.max(...blocks.map(({ shape }) => shape.spine));
  const list = blank(0, 0, spine);
  /** @type {Map<string | null, number>} */
  const tops = new Map();
  /** @type {Jump[]} */
  const jumps = [];
  /** @type {string | null | undefined} The run is on its way to this step, past those between. */
  let jumpingTo;

  blocks.forEach(({ shape, bottom, rejoined, jumps: own }, at) => {
    const node = steps[at];
    const dx = spine - shape.spine;
    const y = at === 0 ? 0 : list.height + GAP;
    if (jumpingTo === node.id) jumpingTo = undefined;
    const onPath = !jumpingTo && passed(records(node));
    tops.set(node.id, y);
    draw(list, shape, dx, y);
    list.lines.push({ points: [[spine, y + bottom], [spine, list.height]], taken: onPath });
    if (at + 1 < steps.length) {
      list.lines.push({ points: [[spine, list.height], [spine, list.height + GAP]], taken: (onPath || rejoined) && Boolean(records(steps[at + 1])), arrow: true });
    }
    jumps.push(...own.map((jump) => ({ ...jump, from: /** @type {Point} */ ([jump.from[0] + dx, jump.from[1] + y]), floor: jump.floor + y })));
    jumpingTo ??= own.find((jump) => jump.taken)?.target;
  });

  for (const { from, floor, target, taken } of jumps) {
    const lane = (list.width += 12);
    const top = tops.get(target) ?? list.height;
    const door = spine + CARD.width / 4;
    list.lines.push({ points: [from, [from[0], floor], [lane, floor], [lane, top - 16], [door, top - 16], [door, top]], taken, failure: true, arrow: true });
  }
  return list;
}

/** @param {StepNode[]} steps @param {Records} records */
export function layout(steps, records) {
  const shape = sequence(steps, records);
  // Lines overlap where they fork and join; those of the path taken go on top.
  shape.lines.sort((a, b) => Number(a.taken) - Number(b.taken));
  return shape;
}
