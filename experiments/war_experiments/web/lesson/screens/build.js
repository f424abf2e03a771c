// Chapter 2: what it felt like, a system, and a prediction.
import { countOf, make, paragraph, strong } from "../../dom.js";
import { plainSystem } from "../system.js";
import { systemMenus } from "../widgets.js";

export const control = {
  chapter: 2,
  title: "How did that feel?",
  done: state => state.control,
  draw: ({ state, answer }) => [
    paragraph(`You won ${state.play.won} of ${countOf(state.play.wars, "war")}.`),
    make("fieldset.choices", {}, make("legend", {}, "How much control did you have over who won the wars?"),
      ["None", "A little", "Some", "A lot", "Total control"].map((text, place) => make("label", {},
        make("input", { type: "radio", name: "control", checked: state.control === place + 1, onchange: () => answer("control", state.control = place + 1) }),
        text))),
  ],
};

export const build = {
  chapter: 2,
  title: "Build your system",
  done: () => true,
  draw({ state, answer }) {
    answer("system", state.system ??= plainSystem());
    return [
      paragraph("A ", strong("system"), " is a rule that picks your card in every war."),
      systemMenus(state.system, () => {
        state.hundreds = state.million = state.brag = undefined; // They were the old system's.
        answer("system", state.system);
      }),
    ];
  },
};

export const predict = {
  chapter: 2,
  title: "Make a prediction",
  done: state => state.prediction != null,
  draw({ state, answer }) {
    const shown = make("p.big", { "aria-hidden": "true" }, String(state.prediction ?? "?"));
    const set = event => { shown.textContent = state.prediction = Number(event.target.value); };
    const send = event => { set(event); answer("prediction", state.prediction); };
    return [
      paragraph("Your system will play the computer, which picks its cards at random."),
      make("label.field", {}, "Out of 100 games, how many will yours win?", shown,
        make("input", { type: "range", min: 0, max: 100, value: state.prediction ?? 0, oninput: set, onchange: send })),
    ];
  },
};
