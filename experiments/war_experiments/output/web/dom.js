// Making elements. Children that are strings become text, so no name is ever read as markup.

export const DOUBLE_CLICK_MS = 500;

/** `spec` is a tag with classes, such as "p.note". Attributes that begin with "on" are listeners. */
export function make(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/** Replace an element's children. Lists are flattened, and false or null is left out. */
export function fill(element, ...children) {
  element.replaceChildren(
    ...children.flat(Infinity).filter((child) => child !== false && child != null),
  );
}

export const byId = (id) => document.getElementById(id);
export const paragraph = (...children) => make("p", {}, ...children);
export const strong = (text) => make("strong", {}, text);
export const button = (text, onclick, attributes = {}) =>
  make("button", { type: "button", onclick, ...attributes }, text);
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const number = (count) => count.toLocaleString("en");
export const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const wantsStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Leave a live region alone unless its text is new, or a screen reader would repeat it. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** The button ignores presses until `act` is done and the double-click interval has passed. */
export function onSinglePress(element, act) {
  element.onclick = async () => {
    if (element.hasAttribute("aria-disabled")) return;
    element.setAttribute("aria-disabled", "true");
    try {
      await Promise.all([act(), pause(DOUBLE_CLICK_MS)]);
    } finally {
      element.removeAttribute("aria-disabled");
    }
  };
}

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
