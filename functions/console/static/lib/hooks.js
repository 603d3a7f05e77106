import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/htm-preact.mjs";

/**
 * @template T
 * @typedef {object} Resource
 * @property {T | undefined} data the latest answer, which stays while the next one loads
 * @property {Error | undefined} error
 * @property {boolean} fresh whether the answer is for the current key
 * @property {boolean} [late] whether the next answer is overdue
 */

/** Makes every resource on the page load again. */
export const refresh = () => dispatchEvent(new Event("reprise:refresh"));

const RETRY_MS = 5000;
const LATE_MS = 5000;

/**
 * Loads something when `key` changes and keeps it live while the tab is visible.
 * @template T
 * @param {() => Promise<T>} load
 * @param {string | object} key an object is compared by identity
 * @param {(data: T) => number} [every] milliseconds until the next load; 0 for never
 * @returns {Resource<T>}
 */
export function useResource(load, key, every = () => 0) {
  const [state, setState] = useState(/** @type {{key?: string | object, data?: T, error?: Error, late?: boolean}} */ ({}));
  const latest = useRef({ load, every });
  latest.current = { load, every };

  useLayoutEffect(() => {
    let timer = 0;
    let turn = 0;
    async function again() {
      clearTimeout(timer);
      const mine = ++turn;
      let wait = RETRY_MS;
      timer = window.setTimeout(() => setState((old) => ({ ...old, late: true })), LATE_MS);
      try {
        const data = await latest.current.load();
        if (mine !== turn) return;
        setState({ key, data });
        wait = latest.current.every(data);
      } catch (error) {
        if (mine !== turn) return;
        setState((old) => ({ key, data: old.key === key ? old.data : undefined, error: /** @type {Error} */ (error) }));
      }
      clearTimeout(timer);
      if (wait) timer = window.setTimeout(whenVisible, wait);
    }
    const whenVisible = () => void (document.hidden || again());
    void again();
    addEventListener("reprise:refresh", again);
    document.addEventListener("visibilitychange", whenVisible);
    return () => {
      turn++;
      clearTimeout(timer);
      removeEventListener("reprise:refresh", again);
      document.removeEventListener("visibilitychange", whenVisible);
    };
  }, [key]);

  const fresh = state.key === key;
  return { data: state.data, error: fresh ? state.error : undefined, fresh, late: fresh && state.late };
}

/** Runs one change at a time, keeps its error, and refreshes the page after it. */
export function useAction() {
  const [state, setState] = useState(/** @type {{busy: boolean, error?: Error}} */ ({ busy: false }));
  const running = useRef(false);
  /** @param {() => Promise<unknown>} change */
  async function run(change) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await change();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: /** @type {Error} */ (error) });
    }
    running.current = false;
    refresh();
  }
  return { ...state, run };
}

/** Draws the component again whenever the window gets the event. @param {string} name */
export function useWindowEvent(name) {
  const [, setCount] = useState(0);
  useLayoutEffect(() => {
    const redraw = () => setCount((count) => count + 1);
    addEventListener(name, redraw);
    return () => removeEventListener(name, redraw);
  }, [name]);
}

/** The value, once it has stopped changing for a moment. @template T @param {T} value */
export function useSettled(value) {
  const [settled, setSettled] = useState(value);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(value), 200);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** @param {string} title */
export function useTitle(title) {
  useEffect(() => void (document.title = `${title} · Reprise`), [title]);
}
