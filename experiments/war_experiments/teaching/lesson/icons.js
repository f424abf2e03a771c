// A picture for each everyday choice of the last chapter.
import { drawing, moved, oval, path, shape } from "./drawing.js";

const label = (x, y, text) => shape("text", { x, y }, text);
const ball = (paint, x, y, text) => [
  oval(paint, x, y, 19),
  oval("white", x, y, 11),
  label(x, y + 5, text),
];
const shopper = (paint, x, goods) =>
  moved(
    `translate(${x} 0)`,
    path(paint, "M2 66V38q0-12 11-12t11 12v28Z"),
    oval("cream", 13, 15, 9),
    Array.from({ length: goods }, (_, item) =>
      oval("red", 21 + 7 * item, 46 - 4 * (item % 2), 4.5),
    ),
    path("gold", "M14 48h27l-4 15H18Z"),
  );
const answerRow = (y, isTicked) => [
  oval(isTicked ? "red" : "white", 46, y, 4.5),
  path("line", `M57 ${y}h24`),
];

const SHAPES = {
  lottery: () => [
    ...ball("red", 24, 46, "7"),
    ...ball("water", 96, 46, "41"),
    ...ball("gold", 60, 26, "23"),
  ],
  queue: () => [shopper("coat", 4, 3), shopper("water", 72, 1)],
  quiz: () => [
    path("white", "M33 3h56v64H33Z"),
    ...[14, 28, 42, 56].flatMap((y, row) => answerRow(y, row === 2)),
  ],
  scissors: () => [
    path("stone", "M4 46l5-17 15-6 12 11-1 18-17 5Z"),
    path("white", "M44 14h22l9 9v35H44Z"),
    path("stone", "M91 48l19-37-7 38Z"),
    path("stone", "M109 48L90 11l7 38Z"),
    oval("red", 91, 54, 7),
    oval("red", 109, 54, 7),
  ],
};

export const icon = (name) => drawing("icon", "0 0 120 70", SHAPES[name]());
