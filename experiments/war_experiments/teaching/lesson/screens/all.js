// The lesson's screens, in order. A screen has:
//   name, chapter, title  The name is stored as the student's place.
//   draw(page)            Returns { above, stage, below }: words, the picture, and more words.
//   todo(state)           What is left to do before Next, if anything.
//   nextLabel(state), confirm(page)  For screens where pressing Next confirms a choice.
import { build, control, habit, predict } from "./build.js";
import { ending, victory } from "./ending.js";
import { marks, marksTest } from "./marks.js";
import { million } from "./million.js";
import { boast, champion } from "./noise.js";
import { play, rules } from "./play.js";
import { hundred } from "./hundred.js";
import { unmix, win } from "./unmix.js";
import { feeling, mix, why } from "./why.js";

export const SCREENS = [
  [rules, play],
  [control, build, habit, predict],
  [hundred, million],
  [champion, boast],
  [marks, marksTest],
  [mix, why, feeling],
  [unmix, win, victory, ending],
].flat();
