// Chapter 3 begins: a hundred games, and again.
import { intervals, scaleFor } from "../../../output/web/charts.js";
import { paragraph } from "../../../output/web/dom.js";
import { badge } from "../builder.js";
import { resultsOf } from "../progress.js";
import {
  actions,
  bigNumber,
  chips,
  finding,
  mainButton,
  quietButton,
  term,
  winsIn,
} from "../widgets.js";

const TESTS_SHOWN = 3;

function lessonOf(tests) {
  const wins = tests.map(winsIn);
  const [least, most] = [Math.min(...wins), Math.max(...wins)];
  return [
    least === most
      ? `It won ${most} each time, but luck can move a score a long way. `
      : `The same system won ${least} in one test, and ${most} in another. That is luck. `,
    "Its true, long-run score is very likely on the bar, which is called an ",
    term("interval"),
    ".",
  ];
}

export const hundred = {
  name: "hundred",
  chapter: 3,
  title: "Put it to the test",
  todo: (state) => resultsOf(state).hundreds.length < 2 && "Test it twice",
  draw({ state, run, redraw }) {
    const tests = resultsOf(state).hundreds;
    const latest = tests[tests.length - 1];
    async function test() {
      tests.push(await run({ player: state.system, games: 100 }));
      redraw();
    }
    // The bars come once a second test has shown why they are needed.
    const shown = tests
      .map((result, index) => ({
        ...(tests.length > 1 ? result : { score: result.score }),
        label: `Test ${index + 1}`,
        text: String(winsIn(result)),
      }))
      .slice(-TESTS_SHOWN);
    const { prediction } = state;
    const rows = [
      { label: "You said", score: prediction / 100, text: String(prediction), best: true },
      ...shown,
    ];
    return {
      above: !latest && paragraph(`You predicted ${prediction} in 100. Guessing wins about 50.`),
      stage: [
        badge("Your system", state.system),
        tests.length < 2 && bigNumber(latest ? String(winsIn(latest)) : "?", "wins"),
        chips(latest ? winsIn(latest) : 0, 100),
        latest && intervals(rows, { scale: scaleFor(rows, 0.25) }),
      ],
      below: [
        tests.length === 1 && paragraph("Would it win as many a second time?"),
        tests.length < 2
          ? actions(mainButton(latest ? "Test it again" : "Play 100 games", test))
          : [
              finding(lessonOf(tests.slice(-TESTS_SHOWN))),
              actions(quietButton("Test it again", test)),
            ],
      ],
    };
  },
};
