import { html, render } from "./vendor/htm-preact.mjs";
import { followLinks } from "./lib/router.js";
import { begin } from "./lib/session.js";
import { App } from "./parts/app.js";
import { Locked } from "./parts/locked.js";
import { applyTheme } from "./parts/theme.js";

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
applyTheme();
followLinks();
try {
  if (await begin()) render(html`<${App} />`, root);
} catch (error) {
  render(html`<${Locked} reason="failed" error=${error} />`, root);
}
