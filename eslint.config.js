import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv*/"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      "no-shadow": "error",
      "prefer-const": "error",
      // Names that students type must only ever become text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
