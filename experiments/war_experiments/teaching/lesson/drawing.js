// Making inline SVG. Colours and strokes come from the classes in drawings.css.

export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const path = (paint, d) => shape("path", { class: paint, d });
export const oval = (paint, cx, cy, rx, ry = rx) =>
  shape("ellipse", { class: paint, cx, cy, rx, ry });
export const moved = (transform, ...children) => shape("g", { transform }, ...children);
export const drawing = (name, viewBox, ...children) =>
  shape("svg", { class: `drawing ${name}`, viewBox, "aria-hidden": "true" }, ...children);
