import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/vendor/"] },
  js.configs.recommended,
  { files: ["components/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["components/inbound/**/*.js"],
    languageOptions: { globals: { RECADO_SETTINGS: "readonly", RECADO_STYLES: "readonly" } },
  },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
