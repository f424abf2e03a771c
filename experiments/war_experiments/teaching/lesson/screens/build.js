// Chapter 2: what it felt like, a system, and a prediction.
import { fill, make, paragraph } from "../../../output/web/dom.js";
import { badge, habitChoices, planBuilder, tieIn } from "../builder.js";
import { back } from "../cards.js";
import { Chance, newSeed } from "../chance.js";
import { Game, rankOf } from "../engine.js";
import { resultsOf } from "../progress.js";
import { HABITS, blankDraft, copyOf, habitOf, isComplete, slotOf } from "../system.js";
import { Table, findWar } from "../table.js";
import { actions, bigNumber, captioned, chips, quietButton, term } from "../widgets.js";
import { warsInWords } from "./play.js";

export const FEELINGS = ["None", "A little", "Some", "A lot", "Total control"];

export const control = {
  name: "control",
  chapter: 2,
  title: "How did that feel?",
  todo: (state) => !state.control && "Pick an answer",
  draw({ state, answer }) {
    const choices = FEELINGS.map((feeling, index) => {
      const onchange = () => {
        state.control = index + 1;
        answer("control", state.control);
      };
      const checked = state.control === index + 1;
      return make(
        "label.choice",
        { style: `--share: ${index / 4}` },
        make("input", { type: "radio", name: "control", checked, onchange }),
        make("span", {}, feeling),
      );
    });
    const picks = state.play.slots.map((times, slot) =>
      make("div", {}, back(make("b", {}, String(slot + 1))), `${times}×`),
    );
    const question = make("legend", {}, "How much control did you have over who won the wars?");
    return {
      stage: [
        captioned(warsInWords(state.play), chips(state.play.won, state.play.wars)),
        captioned("Your picks", make("div.favourites", {}, picks)),
      ],
      below: make("fieldset.feelings", {}, question, choices),
    };
  },
};

export const build = {
  name: "build",
  chapter: 2,
  title: "Make a plan",
  todo: (state) => !isComplete(state.draft) && "Tap a card in each row",
  draw({ state, save }) {
    state.draft ??= blankDraft();
    const { plan, example } = planBuilder(state.draft, { rules: "choose", onChange: save });
    return {
      above: paragraph("Every war starts with a tie. For each kind of tie, tap the card to flip."),
      stage: plan,
      below: example,
    };
  },
};

export const habit = {
  name: "habit",
  chapter: 2,
  title: "Add a habit?",
  nextLabel: () => "Use this system",
  confirm({ state, answer }) {
    state.system = copyOf(state.draft);
    answer("system", state.system);
  },
  draw({ state: { draft }, save }) {
    const table = new Table({});
    let lastWar = null;
    let lastSlot = 0;

    function playExample() {
      const winner = lastWar?.warWinner ?? -1;
      const won = winner < 0 ? null : winner === 0;
      const game = findWar(new Game("choose", new Chance(newSeed())));
      const slot = slotOf(draft, rankOf(game.seats[0].up), won, lastSlot);
      const reason =
        habitOf(draft, won) === "rank"
          ? `${tieIn(game)}, so card ${slot + 1}.`
          : `After a ${won ? "win" : "loss"}, ${HABITS[habitOf(draft, won)]}: ${slot + 1}.`;
      table.playExample(game, slot, reason);
      [lastWar, lastSlot] = [game, slot];
    }

    playExample();
    return {
      above: paragraph("Your plan and your habits make up your ", term("system"), "."),
      stage: [table.element, actions(quietButton("Another example", playExample))],
      below: habitChoices(draft, () => {
        save();
        playExample();
      }),
    };
  },
};

const sliderPosition = (state) => state.slider ?? state.prediction ?? 50;
const wasTested = (state) => resultsOf(state).hundreds.length > 0;

export const predict = {
  name: "predict",
  chapter: 2,
  title: "Make a prediction",
  nextLabel: (state) => (wasTested(state) ? "Next" : `I predict ${sliderPosition(state)}`),
  confirm({ state, answer }) {
    if (wasTested(state)) return;
    state.prediction = sliderPosition(state);
    answer("prediction", state.prediction);
  },
  draw({ state, save }) {
    const picture = make("div", { "aria-hidden": "true" });
    const show = (wins) =>
      fill(picture, bigNumber(String(wins), wins === 1 ? "win" : "wins"), chips(wins, 100));
    const position = wasTested(state) ? state.prediction : sliderPosition(state);
    const slider = make("input", {
      type: "range",
      "aria-label": "Wins in 100 games",
      value: position,
      disabled: wasTested(state),
      oninput() {
        state.slider = Number(slider.value);
        show(state.slider);
        save();
      },
    });
    show(position);
    return {
      above: paragraph(
        "Your system will play 100 games. The computer picks its cards at random. ",
        "Slide to say how many you will win.",
      ),
      stage: [badge("Your system", state.system), picture, slider],
      below: wasTested(state) && make("p.note", {}, "The test has begun, so this stays as it is."),
    };
  },
};
