import js from "@eslint/js";
import globals from "globals";

// A word with a capital, or two words in a row.
const WORDS = "/^[A-Z][a-z]+\\b|[a-z]{2} [a-z]{2}/";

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
  {
    files: ["**/teaching/lesson/**/*.js"],
    ignores: ["**/{script,python_file,format_1,portrait,icons}.js"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: `Literal[value=${WORDS}], TemplateElement[value.raw=${WORDS}]`,
          message: "Words for students belong in script.js.",
        },
      ],
    },
  },
];
