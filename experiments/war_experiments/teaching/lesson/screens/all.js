// The lesson's screens, in order. A screen has:
//   name, chapter   The name is stored as the student's place, and is its key in script.js.
//   draw(page)      Returns { line, stage, finding, below, actions }: what the rival says, the
//                   picture, its conclusion, anything more, and the buttons for dock.js.
//   todo(state)     What is left to do before Next, if anything.
//   confirm(page)   For screens where pressing Next confirms a choice.
//   wearing(state)  What the rival wears, if anything.
//   showsStanding   The screen says which system plays, where that could be in doubt.
import { boast, headline } from "./boast.js";
import { build, control, habit, predict } from "./build.js";
import { champion } from "./champion.js";
import { ending, life } from "./ending.js";
import { hundred } from "./hundred.js";
import { marking, marks, marksTest } from "./marks.js";
import { million } from "./million.js";
import { play, rules } from "./play.js";
import { feeling, mix, unmixedPiles, why } from "./proof.js";
import { sandbox } from "./sandbox.js";
import { unmix, victory, win } from "./unmix.js";

export const SCREENS = [
  [rules, play],
  [control, build, habit, predict],
  [hundred, million],
  [champion, boast, headline],
  [marking, marks, marksTest],
  [mix, why, feeling],
  [unmix, unmixedPiles, win, victory],
  [life, sandbox, ending],
].flat();
