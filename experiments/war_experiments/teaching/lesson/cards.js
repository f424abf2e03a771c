// Drawing one playing card.
import { make } from "../../output/web/dom.js";
import { rankOf } from "./engine.js";

const SUITS = "♠♥♦♣";

export const rankName = (rank) => (rank > 10 ? "JQKA"[rank - 11] : String(rank));

/** The card with a name such as "K♠". */
function cardNamed(name) {
  const rank = Number(name.slice(0, -1)) || 11 + "JQKA".indexOf(name[0]);
  return 4 * rank + SUITS.indexOf(name.slice(-1));
}

export function face(card) {
  const suit = SUITS[card & 3];
  return make(
    "♥♦".includes(suit) ? "span.card.face.red" : "span.card.face",
    {},
    make("b", {}, rankName(rankOf(card))),
    make("i", {}, `${suit}\ufe0e`), // The last character keeps phones from drawing an emoji.
  );
}

export const faceNamed = (name) => face(cardNamed(name));
export const back = (...children) => make("span.card.back", {}, children);
