// The address is the state: components read `location`, and the app draws again on each popstate.
import { route, withQuery } from "./api.js";
import { markPlace } from "./place.js";

const announce = () => dispatchEvent(new PopStateEvent("popstate"));

/** @param {string} address */
export function go(address) {
  // What a page keeps, such as the page of a list, outlasts a link to another part of itself. Its bare address starts afresh.
  const { pathname, search } = new URL(address, location.href);
  const staying = pathname === location.pathname && search !== "";
  history.pushState(staying ? { ...history.state, place: undefined } : null, "", address);
  announce();
}

/** @param {string} name */
export const param = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** Changes the query without adding to the history. @param {import("./api.js").Query} changes */
export function setParams(changes) {
  history.replaceState(history.state, "", withQuery(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes }));
  announce();
}

/** @param {string} id @param {string | null} [step] */
export const runPage = (id, step) => withQuery(route`/runs/${id}`, { step });

/** @param {string} name @param {string} [step] */
export const workflowPage = (name, step) => withQuery(route`/workflows/${name}`, { step });

/** Makes plain clicks on the console's own links change the page without loading it again. */
export function followLinks() {
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const plain = event.button === 0 && !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (!link || !plain || link.target || !link.getAttribute("href")?.startsWith("/")) return;
    event.preventDefault();
    markPlace(link);
    go(link.href);
  });
}
