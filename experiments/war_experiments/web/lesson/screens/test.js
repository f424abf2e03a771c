// Chapter 3: a hundred games, again, and then a million.
import { intervals, reachFor } from "../../charts.js";
import { button, fill, make, number, paragraph, percent, strong } from "../../dom.js";
import { MARGIN, verdictOf } from "../intervals.js";
import { actions, finding, inWords, saveButton } from "../widgets.js";

export const hundred = {
  chapter: 3,
  title: "Put it to the test",
  done: state => state.hundreds?.length >= 2,
  draw({ state, run, redraw }) {
    const tests = state.hundreds ??= [], scores = tests.map(test => test.score);
    const rows = tests.map((test, place) => ({ ...test, label: `Test ${place + 1}` })).slice(-4);
    const again = async () => redraw(tests.push(await run({ player: state.system, games: 100 })));
    const [least, most] = [Math.min(...scores), Math.max(...scores)].map(score => percent(score));
    return [
      paragraph(`You predicted ${state.prediction} wins in 100 games. Guessing would win about 50.`),
      actions(button(tests.length ? "Test it again" : "Play 100 games", again, { "data-focus": tests.length > 0 })),
      tests.length > 0 && intervals(rows),
      tests.length === 1 && paragraph(`It won ${most} of them. Would it do that again?`),
      tests.length > 1 && paragraph(
        least === most
          ? `The same system won ${most} each time, but luck could have moved that a long way. `
          : `The same system won ${least} in one test and ${most} in another. That is luck. `,
        "So each dot has a line, its ", strong("interval"), ". The system's true score is very likely somewhere on it."),
    ];
  },
};

export const million = {
  chapter: 3,
  title: "A million games",
  done: state => state.million,
  draw({ state, run, redraw }) {
    const chart = make("div.watched");
    const show = found => fill(chart,
      make("p.count", {}, `${number(found.games)} games`),
      intervals([found], { reach: reachFor([found]), margin: MARGIN }),
      make("p.note", {}, `True score: between ${percent(found.low, 2)} and ${percent(found.high, 2)}`));
    const start = async () => redraw(state.million = await run({ player: state.system, games: 1_000_000, watched: true }, show));
    if (state.million) show(state.million);
    return [
      paragraph("More games make the interval shorter. A score above 50% is an ", strong("edge"), ".",
        " The shaded band is our ", strong("margin"), ": half a point either side, too small to matter."),
      !state.million && actions(button("Play a million games", start)),
      chart,
      state.million && [
        finding(`Your system won ${inWords(state.million)}`,
          verdictOf(state.million) === "no_edge" && " The whole interval fits in the margin, so it is as good as guessing."),
        actions(saveButton("Save it as Python", state.system)),
      ],
    ];
  },
};
