// Chapter 6: why no choice can matter, and what the student felt. Chapter 7 repeats the sorting.
import { intervals, scaleFor } from "../../../output/web/charts.js";
import { make, pause, say, wantsStillness } from "../../../output/web/dom.js";
import { Chance, newSeed } from "../chance.js";
import { ALL_ORDERS, OrdersPicture, pilesOf, proofCard } from "../orders.js";
import { systemWith } from "../progress.js";
import { WORDS } from "../script.js";
import { captioned, choice } from "../widgets.js";

const PLACES = [0, 1, 2, 3];
const QUICK_MIX_MS = 70;
/** The four cards as the example in unmix.js leaves them: high, low, high, low. */
export const UNMIXED_ORDER = [0, 3, 1, 2];

const indexIn = (orders, order) => orders.findIndex((other) => other.join() === order.join());
const hasAll = (found) => found.length === ALL_ORDERS.length;

export const mix = {
  name: "mix",
  chapter: 6,
  todo: (state) => !hasAll(state.orders.found) && WORDS.mix.todo,
  draw({ state, save, speak, conclude, signal }) {
    const words = WORDS.mix;
    // `order` is how the cards lie now, and `found` has each order that a mix has given.
    const { order, found } = (state.orders ??= { order: [...PLACES], found: [[...PLACES]] });
    const chance = new Chance(newSeed());
    const cards = PLACES.map(proofCard);
    const mixer = make("div.mixer", { "aria-hidden": "true" }, cards);
    const count = make("p.caption");
    const picture = new OrdersPicture(found);
    let isMixing = false;

    function show(line) {
      order.forEach((card, slot) => cards[card].style.setProperty("--slot", slot));
      picture.point(indexIn(found, order));
      say(count, (hasAll(found) ? words.all : words.found)(found.length));
      if (line) speak(line);
    }

    function showEnd() {
      speak(words.allFound(found.length));
      conclude(words.finding);
    }

    function mixOnce() {
      chance.shuffle(order, order.length);
      const isNew = indexIn(found, order) < 0;
      if (isNew) {
        found.push([...order]);
        picture.add([...order]);
      }
      show(!isMixing && (isNew ? words.newOrder(found.length) : words.oldOrder));
      if (isNew && hasAll(found)) showEnd();
      save();
    }

    async function keepMixing() {
      isMixing = true;
      mixer.classList.add("quickly");
      speak(words.mixing);
      while (!hasAll(found) && !signal.aborted) {
        mixOnce();
        if (!wantsStillness()) await pause(QUICK_MIX_MS);
      }
      isMixing = false;
      mixer.classList.remove("quickly");
      save();
    }

    show(words.line);
    if (hasAll(found)) showEnd();
    return {
      stage: [mixer, count, picture.element],
      actions: [
        { label: words.once, repeats: true, when: () => !isMixing, act: mixOnce },
        {
          label: words.often,
          when: () => found.length > 2 && !isMixing && !hasAll(found),
          act: keepMixing,
        },
      ],
    };
  },
};

/**
 * A screen on which the student picks a place, and sorts the orders by the card that lies there.
 * Each is a step of its own, so that both can be seen without motion.
 */
function sortingScreen({ name, chapter, field, placesToTry, ordersIn }) {
  const words = WORDS[name];
  return {
    name,
    chapter,
    todo: (state) => state[field].tried.length < placesToTry && words.todo,
    draw({ state, save, speak, conclude }) {
      const piles = (state[field] ??= { tried: [], place: null, isSorted: false });
      const orders = ordersIn(state);
      const picture = new OrdersPicture(orders);

      function show() {
        const { tried, place, isSorted } = piles;
        picture.show(piles);
        if (!isSorted) {
          speak(place === null ? words.line : words.picked(place));
          return conclude(null);
        }
        const sizes = pilesOf(orders, place).map((pile) => pile.length);
        speak([words.once, words.twice, words.thrice, words.all][tried.length - 1]);
        conclude(tried.length >= placesToTry ? words.finding : words.first(place, sizes));
      }

      function change(changes) {
        Object.assign(piles, changes);
        show();
        save();
      }

      const places = PLACES.map((place) => {
        const onchange = () => change({ place, isSorted: false });
        const settings = { group: "place", name: WORDS.frame.card(place), onchange };
        return choice({ ...settings, checked: piles.place === place }, String(place + 1));
      });
      const { question, sort } = WORDS.piles;
      const picker = { role: "radiogroup", "aria-label": question };
      show();
      return {
        stage: [make("div.places", picker, make("b", {}, question), places), picture.element],
        actions: [
          {
            label: sort,
            when: () => piles.place !== null && !piles.isSorted,
            act: () =>
              change({ tried: [...new Set([...piles.tried, piles.place])], isSorted: true }),
          },
        ],
      };
    },
  };
}

export const why = sortingScreen({
  name: "why",
  chapter: 6,
  field: "piles",
  placesToTry: 2,
  // The orders lie as the student found them.
  ordersIn: ({ orders }) => (orders && hasAll(orders.found) ? orders.found : ALL_ORDERS),
});

export const unmixedPiles = sortingScreen({
  name: "unmixedPiles",
  chapter: 7,
  field: "unmixedPiles",
  placesToTry: 1,
  ordersIn: () => ALL_ORDERS.map(() => UNMIXED_ORDER),
});

export const feeling = {
  name: "feeling",
  chapter: 6,
  draw({ state }) {
    const words = WORDS.feeling;
    const { prediction, million } = systemWith(state, (results) => results.million?.latest).results;
    const { latest } = million;
    const rows = [
      { ...latest, label: words.played(latest.games), text: WORDS.frame.share(latest) },
    ];
    if (prediction !== undefined)
      rows.unshift({ label: words.predicted, score: prediction / 100, best: true });
    const felt = words.quote(WORDS.control.feelings[state.control - 1]);
    return {
      line: state.control === 1 ? words.notFooled : words.fooled,
      stage: [
        captioned(words.felt, make("p.quote", {}, felt)),
        intervals(rows, { layout: "stacked", scale: scaleFor(rows, 0.1) }),
      ],
      finding: words.finding,
    };
  },
};
