// Chapter 8: everyday choices to sort, and the names of the ideas.
import { make } from "../../../output/web/dom.js";
import { icon } from "../icons.js";
import { bestAttempt, systemWith } from "../progress.js";
import { WORDS } from "../script.js";
import { captioned, chipsFor, savePython } from "../widgets.js";

/** Each everyday choice, and its honest answer. */
const TRUTH = { lottery: "mixed", queue: "unmixed", quiz: "mixed", scissors: "depends" };
const CHOICES = Object.keys(TRUTH);

function remarkOn(name, guess) {
  const words = WORDS.life;
  if (!guess) return name === CHOICES[0] ? words.line : words.again;
  if (TRUTH[name] === "depends") return words.either;
  return guess === TRUTH[name] ? words.agreed : words.disagreed;
}

/** The choices that have been sorted so far, each under its honest answer. */
function trays(guesses) {
  const { kinds, choices } = WORDS.life;
  const each = Object.entries(kinds).map(([kind, label]) => {
    const held = CHOICES.filter((name) => guesses[name] && TRUTH[name] === kind);
    const pictures = held.map((name) =>
      make("span", { role: "img", "aria-label": choices[name].name }, icon(name)),
    );
    return held.length > 0 && make("div", {}, make("b", {}, label), make("div", {}, pictures));
  });
  return make("div.trays", {}, each);
}

export const life = {
  name: "life",
  chapter: 8,
  todo: (state) => CHOICES.some((name) => !state.life.guesses[name]) && WORDS.life.todo,
  draw({ state, redraw }) {
    const words = WORDS.life;
    const sorting = (state.life ??= { position: 0, guesses: {} });
    const name = CHOICES[sorting.position];
    const guess = sorting.guesses[name];
    const { question, answer } = words.choices[name];

    const sortAs = (kind) => ({
      label: words.kinds[kind],
      when: () => !guess,
      act() {
        sorting.guesses[name] = kind;
        redraw();
      },
    });
    function showAnother() {
      sorting.position = (sorting.position + 1) % CHOICES.length;
      redraw();
    }

    const count = make("small", {}, words.count(sorting.position + 1, CHOICES.length));
    return {
      line: remarkOn(name, guess),
      stage: [
        make("div.everyday", {}, count, icon(name), make("p", {}, question)),
        trays(sorting.guesses),
      ],
      finding: guess && words.answer(words.kinds[TRUTH[name]], answer),
      actions: [
        sortAs("mixed"),
        sortAs("unmixed"),
        { label: words.another, quiet: true, when: () => guess, act: showAnother },
      ],
    };
  },
};

export const ending = {
  name: "ending",
  chapter: 8,
  draw({ state }) {
    const words = WORDS.ending;
    const best = bestAttempt(state);
    const mixed = systemWith(state, (results) => results.million?.latest).results.million.latest;
    const unmixed = best.fresh ?? best;
    const ideas = Object.entries(words.ideas).map(([idea, meaning]) =>
      make("div", {}, make("dt", {}, idea), make("dd", {}, meaning)),
    );
    return {
      line: words.line,
      stage: make(
        "div.pair",
        {},
        captioned(words.mixed(mixed), chipsFor(mixed)),
        captioned(words.unmixed(unmixed), chipsFor(unmixed)),
      ),
      finding: words.moral,
      below: [make("dl", {}, ideas), savePython(best.system, "ordered")],
    };
  },
};
