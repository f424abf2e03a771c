// The rival, a fox in a bow tie, and his crown.
import { drawing, moved, oval, path, shape } from "./drawing.js";

const HEAD =
  "M60 26C37 26 21 37 18 56L5 70l11 3-6 8c17 14 35 21 50 21s33-7 50-21l-6-8 11-3-13-14C99 37 83 26 60 26Z";
const CHEEKS =
  "M5 70l11 3-6 8c17 14 35 21 50 21s33-7 50-21l-6-8 11-3c-19-8-40-5-55 6-15-11-36-14-55-6Z";
const mirrored = (...parts) => moved("matrix(-1 0 0 1 120 0)", ...parts);

/** The left eye. `lid` is how far it is shut, from 0 to 1, and `look` is where the pupil lies. */
function eye({ size = 8, lid = 0, look = [1, 0], pupil = 4 }) {
  const drop = size * (2 * lid - 1);
  const half = Math.sqrt(size ** 2 - drop ** 2);
  const eyelid = `M${42 - half} ${55 + drop}A${size} ${size} 0 ${Number(lid > 0.5)} 1 ${42 + half} ${55 + drop}Z`;
  return [
    oval("cream", 42, 55, size),
    oval("ink", 42 + look[0], 55 + look[1], pupil),
    lid > 0 && path("rust", eyelid),
  ].filter(Boolean);
}
const laughingEye = () => [path("line bold", "M34 58q8-11 16 0")];
const eyes = (left, right = left) => [...eye(left), mirrored(eye(right))];

/** Each mood's eyes, brows (left, then right), mouth, and how far the ears droop, in degrees. */
const MOODS = {
  smug: {
    eyes: () => eyes({ lid: 0.45, look: [2, 2] }, { lid: 0.45, look: [-2, 2] }),
    brows: "M32 43l18 1M70 41q9-8 18-2",
    mouth: () => [path("line", "M46 87q17 8 32-5l3 1")],
    droop: 0,
  },
  sly: {
    eyes: () => eyes({ lid: 0.52, look: [3.5, 3] }, { lid: 0.52, look: [-3.5, 3] }),
    brows: "M32 39l19 8M69 47l19-8",
    mouth: () => [
      path("white", "M40 83q20 7 41-2-6 14-21 14t-20-12Z"),
      path("line thin", "M51 86v7M60 86v9M70 85v8"),
    ],
    droop: 6,
  },
  gleeful: {
    eyes: () => [...laughingEye(), mirrored(laughingEye())],
    brows: "M33 43q8-7 16-3M71 40q8-4 16 3",
    mouth: () => [
      path("wine", "M42 83q18 5 36 0-3 16-18 16T42 83Z"),
      path("pink", "M51 96q9-9 18 0-9 5-18 0Z"),
    ],
    droop: -5,
  },
  puzzled: {
    eyes: () => eyes({ size: 9, look: [2, -3] }, { size: 7, lid: 0.3, look: [-2, 0], pupil: 3.4 }),
    brows: "M31 41q8-10 18-5M70 46l17-2",
    mouth: () => [path("line", "M48 90q6-5 12-1t13-3")],
    droop: 10,
  },
  shocked: {
    eyes: () => eyes({ size: 10.5, look: [0, 0], pupil: 2.4 }),
    brows: "M31 39q8-9 18-5M71 34q10-4 18 5",
    mouth: () => [oval("wine", 60, 92, 6, 7.5), path("water", "M99 36q9 13 0 14t0-14Z")],
    droop: -10,
  },
  glum: {
    eyes: () => eyes({ lid: 0.35, look: [0, 3] }),
    brows: "M31 47l18-7M71 40l18 7",
    mouth: () => [path("line", "M48 93q12-10 24 0")],
    droop: 34,
  },
  warm: {
    eyes: () => [...eyes({ pupil: 5 }), oval("glint", 45, 53, 1.7), oval("glint", 79, 53, 1.7)],
    brows: "M33 42q8-6 16-2M71 40q8-4 16 2",
    mouth: () => [path("line", "M44 84q8 9 16 2 8 7 16-2")],
    droop: 4,
  },
};

const crownShapes = () => [
  path("gold", "M40 32l-5-24 15 11L60 2l10 17L85 8l-5 24q-20 5-40 0Z"),
  oval("wine", 60, 25, 3.2),
];

export const crown = () => drawing("crown", "30 -2 60 40", crownShapes());

/** `wearing` is "crown", "fallenCrown", "mask", or nothing. */
export function portrait(mood, wearing) {
  const { brows, droop, ...face } = MOODS[mood];
  const ear = () =>
    moved(
      `rotate(${-droop} 36 42)`,
      path("fur", "M20 52Q11 28 16 7q22 7 36 24Z"),
      path("ink", "M25 38q-4-11-3-21 10 5 17 14Z"),
    );
  const whiskers = () => path("line thin", `M36 78L8 ${84 + droop / 4}M38 83L14 ${94 + droop / 4}`);
  return drawing(
    `portrait ${mood}`,
    "-4 0 128 126",
    path("coat", "M22 128q3-26 26-30h24q23 4 26 30Z"),
    path("white", "M47 99l13 29 13-29Z"),
    path("red", "M60 110l-15-7v16l15-7 15 7v-16Z"),
    oval("red", 60, 111, 3.5),
    shape(
      "g",
      { class: "head" },
      ear(),
      mirrored(ear()),
      path("fur", HEAD),
      path("cream", CHEEKS),
      wearing === "mask" && path("mask", "M19 48q41-12 82 0l3 12q-24 12-44 2-20 10-44-2Z"),
      face.eyes(),
      path("line bold", brows),
      face.mouth(),
      path("ink", "M53 73q7-4 14 0-2 7-7 7t-7-7Z"),
      whiskers(),
      mirrored(whiskers()),
      wearing === "crown" && crownShapes(),
      wearing === "fallenCrown" &&
        moved("translate(44 6) rotate(48 60 20) scale(.8)", crownShapes()),
    ),
  );
}
