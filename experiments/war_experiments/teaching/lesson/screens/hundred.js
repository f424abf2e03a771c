// Chapter 3 begins: a hundred games, and again.
import { intervals, scaleAround50 } from "../../../output/web/charts.js";
import { badge } from "../builder.js";
import { resultsOf } from "../progress.js";
import { WORDS } from "../script.js";
import { bigNumber, chips, winsIn } from "../widgets.js";

const TESTS_SHOWN = 3;
const SURPRISE = 4;
const words = WORDS.hundred;

function remarkOn(tests) {
  const [now, before] = tests.map(winsIn).reverse();
  if (now === undefined) return words.line;
  if (before !== undefined)
    return (Math.abs(now - before) < SURPRISE ? words.steady : words.moved)(before, now);
  return now === 50 ? words.level : now > 50 ? words.youLead(now) : words.heLeads(now);
}

export const hundred = {
  name: "hundred",
  chapter: 3,
  showsStanding: true,
  todo: (state) => resultsOf(state).hundreds.length < 2 && words.todo,
  draw({ state, run, redraw }) {
    const { hundreds: tests, prediction } = resultsOf(state);
    const wins = tests.length ? winsIn(tests[tests.length - 1]) : undefined;
    async function test() {
      tests.push(await run({ player: state.system, games: 100 }));
      redraw();
    }
    // The bars come once a second test has shown why they are needed.
    const rows = tests
      .map((result, index) => ({
        ...(tests.length > 1 ? result : { score: result.score }),
        label: words.test(index + 1),
        text: String(winsIn(result)),
      }))
      .slice(-TESTS_SHOWN);
    if (prediction !== undefined) {
      const score = prediction / 100;
      rows.unshift({ label: words.youSaid, score, text: String(prediction), best: true });
    }
    return {
      line: remarkOn(tests),
      stage: [
        badge(WORDS.system.yours, state.system),
        tests.length < 2 && bigNumber(String(wins ?? "?"), WORDS.predict.wins(wins)),
        chips(wins, 100),
        tests.length > 0 && intervals(rows, { scale: scaleAround50(0.5) }),
      ],
      finding: tests.length > 1 && words.finding,
      actions: [{ label: words.play, act: test }],
    };
  },
};
