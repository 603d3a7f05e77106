import { html } from "../vendor/htm-preact.mjs";
import { Icon } from "./icon.js";

const THEME = "reprise.theme";

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
}

/** Switches between the system's theme and its opposite. */
function toggle() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(THEME) === opposite) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, opposite);
  applyTheme();
}

export function ThemeButton() {
  const label = "Switch between light and dark";
  return html`<button class="button quiet" aria-label=${label} title=${label} onClick=${toggle}><${Icon} name="theme" /></button>`;
}
