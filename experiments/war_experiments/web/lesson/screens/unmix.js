// Chapter 7: rules under which a system does win, and what it all was.
import { intervals } from "../../charts.js";
import { button, make, paragraph, percent, strong } from "../../dom.js";
import { verdictOf } from "../intervals.js";
import { GROUPS, plainSystem } from "../system.js";
import { actions, finding, inWords, saveButton, systemMenus } from "../widgets.js";

function surveyTable(survey) {
  return make("table", {},
    make("caption", {}, "How often each card won the war"),
    make("tr", {}, ["Tie of", "Card 1", "Card 2", "Card 3", "Card 4"].map(text => make("th", { scope: "col" }, text))),
    survey.map((shares, group) => make("tr", {}, make("th", { scope: "row" }, GROUPS[group].name), shares.map(share => (
      make("td", { style: `background: rgb(39 72 143 / ${Math.max(share - 0.5, 0) * 2})` }, percent(share))
    )))));
}

export const unmix = {
  chapter: 7,
  title: "Unmix the cards",
  done: state => state.survey,
  draw: ({ state, run, redraw }) => [
    paragraph("Now we stop mixing. Your four cards lie as you drew them. Won cards go under the pile in order too: the winner's, then the loser's."),
    state.survey
      ? [surveyTable(state.survey), finding("Won cards come round again, high then low. So the tied card is a clue to the ones behind it.")]
      : actions(button("Watch 10,000 games", async () => redraw(state.survey = await run({ kind: "survey", rules: "ordered", games: 10_000 })))),
  ],
};

export const win = {
  chapter: 7,
  title: "Build a real winner",
  done: state => state.winner && verdictOf(state.winner) === "better",
  draw({ state, run, answer, redraw }) {
    const draft = state.draft ??= plainSystem(), result = state.winner;
    async function test() {
      const system = JSON.parse(JSON.stringify(draft));
      state.winner = { ...await run({ rules: "ordered", player: system, games: 4000 }), system };
      answer("ordered", system);
      redraw();
    }
    return [
      make("details", {}, make("summary", {}, "Show the table again"), surveyTable(state.survey)),
      systemMenus(draft, () => {}),
      actions(button("Play 4,000 games", test)),
      result && [
        intervals([{ ...result, label: "Yours" }]),
        finding(`It won ${inWords(result)}`, result.score < 0.7 && " Can you pass 70%?"),
      ],
    ];
  },
};

export const ending = {
  chapter: 7,
  title: "What you found",
  done: () => false,
  draw: ({ state, restart }) => [
    paragraph(`With mixed cards your system won ${percent(state.million.score, 1)}. Unmixed, you reached ${percent(state.winner.score)}. `,
      strong("A choice matters only if the options differ, and you can tell how.")),
    make("dl", {}, [
      ["Illusion of control", "Feeling in charge of what is pure chance."],
      ["P-hacking", "Trying, picking and stopping until luck looks like a result."],
      ["Equivalence test", "Showing that any edge fits inside a small margin."],
      ["Positive control", "Planting an edge, to check that a test can see one."],
    ].map(([idea, meaning]) => [make("dt", {}, idea), make("dd", {}, meaning)])),
    actions(saveButton("Save as Python", state.winner.system), restart && button("Start again", restart, { class: "quiet" })),
    make("p.note", {}, "To test the saved system: war duel my_system.py random --rules ordered"),
  ],
};
