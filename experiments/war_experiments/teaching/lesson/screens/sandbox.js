// Chapter 8's sandbox: the student sets the switches, and plays as often as they like.
import { intervals, scaleAround50 } from "../../../output/web/charts.js";
import { make, number } from "../../../output/web/dom.js";
import { badge } from "../builder.js";
import { verdictOf } from "../intervals.js";
import { bestAttempt } from "../progress.js";
import { WORDS } from "../script.js";
import { choice } from "../widgets.js";

const SWITCHES = { mixed: [true, false], marked: [false, true], games: [10, 1000, 100_000] };
const RUNS_SHOWN = 3;
const words = WORDS.sandbox;

function remarkOn(run) {
  const verdict = verdictOf(run);
  const isFair = run.mixed && !run.marked;
  if (verdict === "undecided" || verdict === "no_edge")
    return isFair && run.games > SWITCHES.games[0] ? words.even : words.tooFew;
  if (isFair) return words.fluke;
  if (verdict === "worse") return words.ahead;
  return run.marked ? words.cheated : words.beaten;
}

export const sandbox = {
  name: "sandbox",
  chapter: 8,
  draw({ state, run, save, redraw }) {
    state.sandbox ??= { settings: { mixed: true, marked: false, games: 1000 }, runs: [] };
    const { settings, runs } = state.sandbox;

    async function play() {
      const { mixed, marked, games } = settings;
      const player = marked ? { realMark: true } : bestAttempt(state).system;
      const result = await run({ rules: mixed ? "choose" : "ordered", player, games });
      runs.unshift({ ...result, mixed, marked });
      runs.splice(RUNS_SHOWN);
      redraw();
    }

    const switches = Object.entries(SWITCHES).map(([group, values]) => {
      const { legend, options = values.map(number) } = words.switches[group];
      const choices = values.map((value, index) => {
        function onchange() {
          settings[group] = value;
          save();
        }
        const name = options[index];
        return choice({ group, name, checked: settings[group] === value, onchange }, name);
      });
      const attributes = { role: "radiogroup", "aria-label": legend };
      return make("div.switch", attributes, make("b", {}, legend), choices);
    });
    const rows = runs.map((result, age) => ({
      ...result,
      label: words.run(result),
      text: WORDS.frame.share(result),
      best: age === 0,
    }));
    return {
      line: runs.length ? remarkOn(runs[0])(runs[0]) : words.line,
      stage: [
        switches,
        runs.length > 0
          ? intervals(rows, { layout: "stacked", scale: scaleAround50(0.5) })
          : badge(WORDS.victory.best, bestAttempt(state).system),
      ],
      actions: [{ label: words.play, act: play }],
    };
  },
};
