import { html, useEffect, useState } from "../vendor/htm-preact.mjs";
import { dateTime, relative } from "../lib/format.js";

/** A time as "5m ago" or "in 3s", kept current. @param {{time: string}} props */
export function Ago({ time }) {
  const [, setText] = useState("");
  useEffect(() => {
    const timer = setInterval(() => setText(relative(time)), 1000);
    return () => clearInterval(timer);
  }, [time]);
  return html`<time dateTime=${time} title="${dateTime(time)} (${time})">${relative(time)}</time>`;
}
