import { html } from "../vendor/htm-preact.mjs";
import { get } from "../lib/api.js";
import { useResource } from "../lib/hooks.js";
import { hasTypedToken, settings, signOut } from "../lib/session.js";
import { Icon } from "./icon.js";
import { ThemeButton } from "./theme.js";

const MOST_COUNTED = 20;

export function Brand() {
  return html`<span class="brand"><img src=${new URL("../icon.svg", import.meta.url).href} alt="" />Reprise</span>`;
}

/** How many of a list are open. @param {{path: string}} props */
function Count({ path }) {
  /** @type {import("../lib/hooks.js").Resource<Page<unknown>>} */
  const { data } = useResource(() => get(path, { limit: MOST_COUNTED }), path, () => 15000);
  return data?.items.length ? html`<span class="count">${data.items.length}${data.next && "+"}<span class="unseen"> open</span></span>` : null;
}

function Account() {
  /** @type {import("../lib/hooks.js").Resource<{name: string}>} */
  const { data } = useResource(() => get("/me"), "me");
  return html`
    <span class="who muted">${data?.name}</span>
    <button class="button quiet" onClick=${signOut}><${Icon} name="leave" />Sign out</button>`;
}

/** @param {{section: string}} props */
export function Header({ section }) {
  /** @param {string} href @param {View} label */
  const link = (href, label) => html`<a href=${href} aria-current=${href === section ? "page" : "false"}>${label}</a>`;
  return html`
    <header class="top">
      <a class="skip button" href="#main">Skip to the content</a>
      <a href="/"><${Brand} /></a>
      <nav aria-label="Sections">
        ${link("/", "Runs")}
        ${link("/workflows", "Workflows")}
        ${link("/services", "Services")}
        ${link("/replays", "Replays")}
        ${link("/approvals", html`Approvals<${Count} path="/approvals" />`)}
        ${link("/dead-letters", html`Dead letters<${Count} path="/dead-letters" />`)}
      </nav>
      <div class="row">${(settings.oidc || hasTypedToken()) && html`<${Account} />`}<${ThemeButton} /></div>
    </header>`;
}
