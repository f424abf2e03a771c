// Chapter 2: what it felt like, a system, and a prediction.
import { fill, make, sum } from "../../../output/web/dom.js";
import { badge, habitChoices, planChoices } from "../builder.js";
import { back } from "../cards.js";
import { Chance, newSeed } from "../chance.js";
import { Game, rankOf } from "../engine.js";
import { resultsOf } from "../progress.js";
import { WORDS } from "../script.js";
import { blankDraft, copyOf, groupOf, habitOf, isComplete, slotOf } from "../system.js";
import { Table, findWar } from "../table.js";
import { bigNumber, captioned, chips, choice } from "../widgets.js";
import { picksInWords } from "./play.js";

/** The slot that the student picked more than once, and more than any other, or else -1. */
function favouriteOf(slots) {
  const most = Math.max(...slots);
  return most > 1 && slots.indexOf(most) === slots.lastIndexOf(most) ? slots.indexOf(most) : -1;
}

export const control = {
  name: "control",
  chapter: 2,
  todo: (state) => !state.control && WORDS.control.todo,
  draw({ state, answer }) {
    const words = WORDS.control;
    const choices = words.feelings.map((name, index) => {
      const onchange = () => {
        state.control = index + 1;
        answer("control", state.control);
      };
      const checked = state.control === index + 1;
      const style = `--share: ${index / 4}`;
      return choice({ group: "control", name, checked, onchange, style }, name);
    });
    const { slots, won } = state.play;
    const picks = slots.map((times, slot) =>
      make("div", {}, back(make("b", {}, String(slot + 1))), words.times(times)),
    );
    return {
      line: favouriteOf(slots) < 0 ? words.noFavourite : words.favourite(favouriteOf(slots)),
      stage: [
        make("div.favourites", {}, picks),
        captioned(picksInWords(state.play), chips(won, sum(slots))),
      ],
      below: make("fieldset.feelings", {}, make("legend", {}, words.question), choices),
    };
  },
};

export const build = {
  name: "build",
  chapter: 2,
  todo: (state) => !isComplete(state.draft) && WORDS.build.todo,
  draw({ state, save }) {
    const draft = (state.draft ??= blankDraft());
    const table = new Table({});
    const warOf = (group) =>
      findWar(new Game("choose", new Chance(newSeed())), (rank) => groupOf(rank) === group);

    function playExample(group, slot) {
      const game = warOf(group);
      table.playExample(game, slot, WORDS.table.byPlan(rankOf(game.seats[0].up), slot));
      save();
    }

    const firstWar = warOf(Math.max(draft.byRank.indexOf(null), 0));
    table.show(firstWar);
    table.tell(WORDS.table.example(rankOf(firstWar.seats[0].up)));
    return {
      line: WORDS.build.line,
      stage: planChoices(draft, playExample),
      below: make("div.felt", {}, table.element),
    };
  },
};

export const habit = {
  name: "habit",
  chapter: 2,
  confirm({ state, answer }) {
    state.system = copyOf(state.draft);
    answer("system", state.system);
    // The room takes a prediction to be for the system that was sent last before it.
    const { prediction } = resultsOf(state);
    if (prediction !== undefined) answer("prediction", prediction);
  },
  draw({ state: { draft }, save }) {
    const table = new Table({});
    let lastWar = null;
    let lastSlot = 0;

    function playExample() {
      const winner = lastWar?.warWinner ?? -1;
      const won = winner < 0 ? null : winner === 0;
      const game = findWar(new Game("choose", new Chance(newSeed())));
      const rank = rankOf(game.seats[0].up);
      const slot = slotOf(draft, rank, won, lastSlot);
      const reason =
        habitOf(draft, won) === "rank"
          ? WORDS.table.byPlan(rank, slot)
          : WORDS.table.byHabit(won, habitOf(draft, won), slot);
      table.playExample(game, slot, reason);
      [lastWar, lastSlot] = [game, slot];
    }

    playExample();
    return {
      line: WORDS.habit.line,
      stage: table.element,
      below: habitChoices(draft, () => {
        save();
        playExample();
      }),
      actions: [{ label: WORDS.habit.example, quiet: true, act: playExample }],
    };
  },
};

/** A system gets one prediction, and only before its first test. */
const mayPredict = ({ prediction, hundreds, million }) =>
  prediction === undefined && !hundreds.length && !million?.latest;

function remarkOnPrediction(results) {
  const words = WORDS.predict;
  const wins = results.prediction;
  if (wins === undefined) return mayPredict(results) ? words.line : words.tooLate;
  return (wins > 55 ? words.bold : wins < 45 ? words.humble : words.modest)(wins);
}

export const predict = {
  name: "predict",
  chapter: 2,
  showsStanding: true,
  todo: (state) => mayPredict(resultsOf(state)) && WORDS.predict.todo,
  draw({ state, save, answer, redraw }) {
    const words = WORDS.predict;
    const results = resultsOf(state);
    const picture = make("div", { "aria-hidden": "true" });
    const show = (wins) =>
      fill(picture, bigNumber(String(wins ?? "?"), words.wins(wins)), chips(wins, 100));
    const position = mayPredict(results) ? (results.slider ?? 50) : results.prediction;
    const slider = make("input", {
      type: "range",
      "aria-label": words.slider,
      value: position,
      disabled: !mayPredict(results),
      oninput() {
        results.slider = Number(slider.value);
        show(results.slider);
        save();
      },
    });

    function lock() {
      results.prediction = Number(slider.value);
      answer("prediction", results.prediction);
      redraw();
    }

    show(position);
    return {
      line: remarkOnPrediction(results),
      stage: [badge(WORDS.system.yours, state.system), picture, slider],
      actions: [{ label: words.lock, when: () => mayPredict(results), act: lock }],
    };
  },
};
