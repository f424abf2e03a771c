// Chapter 6: why no choice can matter, and what the student felt.
import { bars, intervals, scaleFor } from "../../../output/web/charts.js";
import {
  button,
  countOf,
  fill,
  make,
  number,
  paragraph,
  percent,
  sum,
} from "../../../output/web/dom.js";
import { faceNamed } from "../cards.js";
import { Chance, newSeed } from "../chance.js";
import { resultsOf } from "../progress.js";
import { actions, captioned, finding, term } from "../widgets.js";
import { FEELINGS } from "./build.js";

const CARDS = ["A♠", "J♥", "7♣", "2♦"];
const NAMES = ["Ace", "Jack", "Seven", "Two"];
const SLOTS = [0, 1, 2, 3];
const MANY_MIXES = 1000;

const favouriteSlot = ({ play: { slots } }) => slots.indexOf(Math.max(...slots));

export const mix = {
  name: "mix",
  chapter: 6,
  title: "Watch the mix",
  todo: (state) => sum(state.mixing.counts) < MANY_MIXES && "Mix them 1,000 times",
  draw({ state, save }) {
    // `order` has the card in each slot, and `counts` how often each came to the watched slot.
    const mixing = (state.mixing ??= { order: [...SLOTS], counts: [0, 0, 0, 0] });
    const watched = favouriteSlot(state);
    const chance = new Chance(newSeed());
    const cards = CARDS.map(faceNamed);
    const tally = make("div");
    const conclusion = make("div", { role: "status" });

    function show() {
      mixing.order.forEach((card, slot) => cards[card].style.setProperty("--slot", slot));
      const mixes = sum(mixing.counts);
      const longest = Math.max(...mixing.counts, 4);
      const rows = mixing.counts.map((count, card) => ({
        label: NAMES[card],
        share: count / longest,
        text: number(count),
      }));
      fill(
        tally,
        captioned(`Card ${watched + 1}, mixed ${countOf(mixes, "time")}, was`, bars(rows)),
      );
      if (mixes >= MANY_MIXES && !conclusion.firstChild)
        fill(conclusion, finding("The ace comes about 1 time in 4, and so does the two."));
    }

    const mixSoOften = (times) => () => {
      for (let time = 0; time < times; time++) {
        chance.shuffle(mixing.order, SLOTS.length);
        mixing.counts[mixing.order[watched]]++;
      }
      show();
      save();
    };

    show();
    const frame = make("span.watched", { style: `--slot: ${watched}` });
    return {
      above: paragraph(`Here are your four cards in a war, face up. Watch card ${watched + 1}.`),
      stage: [make("div.mixer", { "aria-hidden": "true" }, frame, cards), tally],
      below: [
        actions(button("Mix", mixSoOften(1)), button("Mix 1,000 times", mixSoOften(MANY_MIXES))),
        conclusion,
      ],
    };
  },
};

function ordersOf(cards) {
  if (!cards.length) return [[]];
  return cards.flatMap((first) =>
    ordersOf(cards.filter((card) => card !== first)).map((rest) => [first, ...rest]),
  );
}

export const why = {
  name: "why",
  chapter: 6,
  title: "Is any card better?",
  todo: (state) => state.tried.length < 2 && "Try two cards",
  draw({ state, redraw }) {
    const tried = (state.tried ??= []);
    const picked = tried[tried.length - 1];
    const orders = ordersOf(CARDS.map((name) => name[0]));
    const pick = (slot) => () => {
      state.tried = [...tried.filter((other) => other !== slot), slot];
      redraw();
    };
    const buttons = SLOTS.map((slot) =>
      button(String(slot + 1), pick(slot), {
        class: slot === picked ? "gold" : "quiet",
        "aria-label": `Card ${slot + 1}`,
        "aria-pressed": String(slot === picked),
        "data-focus": slot === picked,
      }),
    );
    const drawn = orders.map((order) =>
      make(
        "span",
        {},
        order.map((card, slot) => make(slot === picked ? "b" : "i", { "data-card": card }, card)),
      ),
    );
    const [aces, jacks, sevens, twos] = CARDS.map(
      ([rank]) => orders.filter((order) => order[picked] === rank).length,
    );
    return {
      above: paragraph("The mix can leave the four cards in 24 ways, all as likely. Pick a card."),
      stage: [make("div.picks", {}, buttons), make("div.orders", { "aria-hidden": "true" }, drawn)],
      below:
        tried.length > 0 &&
        make(
          "p.finding",
          { role: "status" },
          `Card ${picked + 1} is the ace in ${aces} of the 24, the jack in ${jacks}, `,
          `the seven in ${sevens} and the two in ${twos}. `,
          tried.length > 1
            ? "Every card is the same gamble, so no system has an edge."
            : "Now try another card.",
        ),
    };
  },
};

export const feeling = {
  name: "feeling",
  chapter: 6,
  title: "Remember this?",
  draw({ state }) {
    const { latest } = resultsOf(state).million;
    const rows = [
      { label: "You predicted", score: state.prediction / 100, best: true },
      { ...latest, label: `In ${number(latest.games)} games`, text: percent(latest.score, 1) },
    ];
    return {
      stage: [
        captioned(
          "The control that you felt",
          make("p.quote", {}, `“${FEELINGS[state.control - 1]}”`),
        ),
        intervals(rows, { layout: "stacked", scale: scaleFor(rows, 0.1) }),
      ],
      below: [
        finding(
          state.control === 1
            ? "You were right: you had a choice, but no control."
            : "You had a choice, but the mix left you no control at all.",
        ),
        paragraph(
          "Feeling in charge of pure chance is called the ",
          term("illusion of control"),
          state.control === 1 ? ". It did not fool you." : ". Gamblers feel it as they throw dice.",
        ),
      ],
    };
  },
};
