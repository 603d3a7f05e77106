// Where the reader was on a page. It is kept in the browser's history, so that Back returns to it.
import { useState } from "../vendor/htm-preact.mjs";

/** @typedef {{scrolled: number, href: string, nth: number, top: number}} Place the link that was followed, and how high it was on the screen */

/** @param {string} name @param {unknown} value */
const keep = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

/** State that is still there after Back or a reload. @template T @param {string} name @param {T} initial @returns {[T, (value: T) => void]} */
export function useKept(name, initial) {
  const [, setCount] = useState(0);
  return [history.state?.[name] ?? initial, (value) => {
    keep(name, value);
    setCount((count) => count + 1);
  }];
}

/** @param {string} href */
const linksTo = (href) => [...document.querySelectorAll("main a")].filter((link) => link.getAttribute("href") === href);

/** @param {Element} link the one that is about to be followed */
export function markPlace(link) {
  const href = link.getAttribute("href") ?? "";
  keep("place", { scrolled: scrollY, href, nth: linksTo(href).indexOf(link), top: link.getBoundingClientRect().top });
}

let returning = false;
// Only Back and Forward are trusted: the router announces its own changes with the same event.
addEventListener("popstate", (event) => (returning = event.isTrusted));

/** After Back, scrolls to the marked place once the page has loaded. It goes by the link, since a live list may have grown above it. */
export function returnToPlace() {
  /** @type {Place | undefined} */
  const place = returning ? history.state?.place : undefined;
  returning = false;
  if (!place) return;
  const address = location.href;
  const arrive = () => {
    if (location.href !== address) return;
    if (document.querySelector("main .loading")) return void requestAnimationFrame(arrive);
    const link = linksTo(place.href)[place.nth];
    if (!(link instanceof HTMLElement)) return scrollTo(0, place.scrolled);
    scrollBy(0, link.getBoundingClientRect().top - place.top);
    link.focus({ preventScroll: true });
  };
  requestAnimationFrame(arrive);
}
