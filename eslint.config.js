import js from "@eslint/js";
import globals from "globals";

const browser = ["functions/console/static/**"];

export default [
  { ignores: [".tools/", ".reprise/", "**/cdk.out/", "dist/", "functions/console/static/vendor/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: browser, languageOptions: { globals: globals.browser } },
  { ignores: browser, languageOptions: { globals: globals.node } },
];
