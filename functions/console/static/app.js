import { html, useErrorBoundary, useLayoutEffect, useRef } from "./vendor/htm-preact.mjs";
import { useResource, useWindowEvent } from "./lib/hooks.js";
import { lockedBy } from "./lib/lock.js";
import { returnToPlace } from "./lib/place.js";
import { Header } from "./parts/header.js";
import { Locked } from "./parts/locked.js";
import { Notice, tell } from "./parts/notice.js";
import { loaded, Missing, Problem } from "./parts/states.js";

/** @typedef {{pattern: RegExp, section: string, load: () => Promise<(props: {name: string}) => View>}} Route */

/** @type {Route[]} A page's code is fetched when it is first shown. console.go lists the same routes. */
const ROUTES = [
  { pattern: /^\/$/, section: "/", load: async () => (await import("./history/page.js")).History },
  { pattern: /^\/runs\/([^/]+)$/, section: "/", load: async () => (await import("./inspector/page.js")).Inspector },
  { pattern: /^\/workflows$/, section: "/workflows", load: async () => (await import("./workflows/list.js")).Workflows },
  { pattern: /^\/workflows\/([^/]+)$/, section: "/workflows", load: async () => (await import("./workflows/page.js")).WorkflowPage },
  { pattern: /^\/services$/, section: "/services", load: async () => (await import("./services/page.js")).Services },
  { pattern: /^\/replays$/, section: "/replays", load: async () => (await import("./bulk/page.js")).BulkReplays },
  { pattern: /^\/approvals$/, section: "/approvals", load: async () => (await import("./inbox/approvals.js")).Approvals },
  { pattern: /^\/dead-letters$/, section: "/dead-letters", load: async () => (await import("./inbox/letters.js")).DeadLetters },
];

/** @param {{route: Route, path: string}} props */
function Routed({ route, path }) {
  const [crash] = useErrorBoundary();
  const code = useResource(route.load, path);
  const error = crash ?? code.error;
  if (error) return html`<${Problem} error=${error}><button class="button small" onClick=${() => location.reload()}>Reload</button><//>`;
  return loaded(code, (Shown) => html`<${Shown} name=${decodeURIComponent(route.pattern.exec(path)?.[1] ?? "")} />`);
}

export function App() {
  useWindowEvent("popstate");
  useWindowEvent("reprise:lock");
  const path = location.pathname;
  const shown = useRef(path);
  useLayoutEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    document.getElementById("main")?.focus({ preventScroll: true });
    scrollTo(0, 0);
    tell("");
  }, [path]);
  useLayoutEffect(returnToPlace);

  if (lockedBy) return html`<${Locked} reason=${lockedBy} />`;
  const route = ROUTES.find(({ pattern }) => pattern.test(path));
  return html`
    <${Header} section=${route?.section} />
    <main id="main" tabindex="-1">
      ${route ? html`<${Routed} key=${path} route=${route} path=${path} />` : html`<${Missing} title="No such page">Nothing is at this address.<//>`}
    </main>
    <${Notice} />`;
}
