// Chapter 6: why no choice can matter.
import { button, make, paragraph, strong } from "../../dom.js";
import { actions } from "../widgets.js";

const CARDS = ["A", "J", "7", "2"], NAMES = ["ace", "jack", "seven", "two"];
const ordersOf = cards => (cards.length ? cards.flatMap(first => (
  ordersOf(cards.filter(card => card !== first)).map(rest => [first, ...rest])
)) : [[]]);

export const why = {
  chapter: 6,
  title: "Why no system can work",
  done: state => state.tried?.length >= 2,
  draw({ state, redraw }) {
    const tried = state.tried ??= [], slot = tried[tried.length - 1], orders = ordersOf(CARDS);
    const pick = own => () => redraw(state.tried = [...tried.filter(other => other !== own), own]);
    const times = CARDS.map((card, place) => `the ${NAMES[place]} ${orders.filter(order => order[slot] === card).length} times`);
    return [
      paragraph("Your four cards are ", strong("mixed"), " before you pick. Here are all 24 ways that A, J, 7 and 2 can lie. Pick a card:"),
      actions([0, 1, 2, 3].map(own => button(String(own + 1), pick(own), {
        class: own === slot ? "" : "quiet", "aria-label": `Card ${own + 1}`, "aria-pressed": String(own === slot), "data-focus": own === slot,
      }))),
      make("div.orders", { "aria-hidden": "true" }, orders.map(order => (
        make("span", {}, order.map((card, place) => make(place === slot ? "b" : "i", {}, card)))
      ))),
      tried.length > 0 && make("p.finding", { role: "status" }, `Card ${slot + 1} is ${times.join(", ")}. `,
        tried.length > 1 ? "Every place is the same gamble, so no rule for picking can beat another." : "Now try another."),
    ];
  },
};
