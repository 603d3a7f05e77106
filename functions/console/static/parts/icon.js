import { html } from "../vendor/htm-preact.mjs";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

/** @type {Record<string, string>} Strokes on a 16 by 16 grid. */
const PATHS = {
  check: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  cross: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4ZM6 6l4 4m0-4-4 4",
  question: "M8 1l7 7-7 7-7-7ZM6.5 6.7a1.5 1.5 0 1 1 2.2 1.3c-.5.3-.7.5-.7 1m0 1.8v.1",
  pause: `${RING}M6.5 6v4m3-4v4`,
  stop: `${RING}M3.7 12.3l8.6-8.6`,
  skip: "M3 4l4 4-4 4m6-8 4 4-4 4",
  undo: "M5.5 3 2.5 6l3 3m-3-3h7a3.75 3.75 0 0 1 0 7.5H7",
  spinner: "M14.25 8A6.25 6.25 0 1 1 8 1.75",
  ring: RING,
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  warning: "M8 2 14.5 13.5h-13ZM8 6.5v3m0 2v.1",
  replay: "M2.5 2.5v3.6h3.6M2.8 6A5.6 5.6 0 1 1 2.6 9.5",
  play: "M4.5 2.8v10.4L13 8Z",
  edit: "M10.5 2.5l3 3-8 8h-3v-3Z",
  copy: "M5.5 5.5h8v8h-8ZM2.5 10.5v-8h8",
  tick: "M3 8.5 6.5 12 13 4.5",
  close: "M4 4l8 8m0-8-8 8",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  external: "M7 3.5H2.5v10h10V9M10 2h4v4m0-4L8 8",
  theme: `${RING}M8 1.75v12.5M8 5.5l3-3M8 9l5-5m-5 8.5 6-6`,
  leave: "M6.5 2.5h-4v11h4M11 5l3 3-3 3m3-3H6.5",
  list: "M2.5 4h11m-11 4h11m-11 4h7",
  inbox: "M2 9l1.8-6h8.4L14 9v4H2Zm0 0h3.5l1 1.5h3l1-1.5H14",
  bolt: "M9 1.5 3 9h4.5L7 14.5 13 7H8.5Z",
  http: `${RING}M1.75 8h12.5M8 1.75c-3.3 3.4-3.3 9.1 0 12.5 3.3-3.4 3.3-9.1 0-12.5`,
  memory: "M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0",
  slack: "M2.5 3h11v8H7l-3 2.5V11H2.5Z",
  email: "M2 3.5h12v9H2Zm0 .5 6 5 6-5",
  lambda: "M4.5 2.5h2l5 11h1.5M8.2 6.5 4 13.5",
  uses: "M5 4.5 1.5 8 5 11.5m6-7L14.5 8 11 11.5M9 3 7 13",
  set: "M3.5 6h9m-9 4h9",
  switch: "M8 1.5 14.5 8 8 14.5 1.5 8Z",
  parallel: "M8 2v4M3 14V6h10v8M8 6v8",
  foreach: "M11 1.5 13.5 4 11 6.5M2.5 7.5V4h11M5 14.5 2.5 12 5 9.5m8.5-1V12h-11",
  gate: "M8 2a2.7 2.7 0 1 0 0 5.4A2.7 2.7 0 0 0 8 2ZM2.8 14c0-5.5 10.4-5.5 10.4 0",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Zm3.3 7.8L14 14",
  call: "M2 2h5v5H2Zm7 7h5v5H9ZM4.5 7v4.5H9",
};

/** @type {Record<string, string>} Kinds of step that borrow an icon. */
const ALIASES = { dead_letter: "inbox", log: "list", fail: "warning", wait: "clock", repeat: "replay", await: "bolt", emit: "bolt", sqs: "inbox", sns: "email", eventbridge: "bolt", s3: "memory" };

/** @param {{name: string}} props */
export function Icon({ name }) {
  return html`<svg class="icon icon-${name}" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[ALIASES[name] ?? name] ?? RING} /></svg>`;
}
