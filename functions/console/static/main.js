import { html, render } from "./vendor/htm-preact.mjs";
import { followLinks } from "./lib/router.js";
import { begin } from "./lib/session.js";
import { App } from "./app.js";
import { Locked } from "./parts/locked.js";
import { applyTheme } from "./parts/theme.js";

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
applyTheme();
followLinks();
try {
  // Without it an edit would send a long number back with other digits.
  if (!("rawJSON" in JSON)) throw new Error("This browser is too old: it lacks JSON.rawJSON, which keeps numbers exact. Update it, or use the reprise command.");
  if (await begin()) render(html`<${App} />`, root);
} catch (error) {
  render(html`<${Locked} reason="failed" error=${error} />`, root);
}
