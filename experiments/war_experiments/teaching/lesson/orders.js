// The proof's picture: 24 orders of four cards, which sort into piles by the card at one place.
import { fill, make } from "../../output/web/dom.js";
import { faceNamed } from "./cards.js";
import { WORDS } from "./script.js";
import { rich } from "./widgets.js";

/** An order lists these by their numbers, 0 to 3. */
export const PROOF_CARDS = ["A♠", "J♥", "7♣", "2♦"];
const COLUMNS = 4;
const ROWS = 6;

function ordersOf(cards) {
  if (!cards.length) return [[]];
  return cards.flatMap((first) =>
    ordersOf(cards.filter((card) => card !== first)).map((rest) => [first, ...rest]),
  );
}

export const ALL_ORDERS = ordersOf([0, 1, 2, 3]);

/** Each of the four cards has a colour of its own, so that an order reads as a pattern. */
export function proofCard(card) {
  const element = faceNamed(PROOF_CARDS[card]);
  element.dataset.card = card;
  return element;
}

/** For each of the four cards, the numbers of the orders that have it at this place. */
export const pilesOf = (orders, place) =>
  PROOF_CARDS.map((_, card) => [...orders.keys()].filter((index) => orders[index][place] === card));

export class OrdersPicture {
  orders = [];
  tiles = [];

  constructor(orders) {
    this.board = make("div.board", { role: "img" });
    this.labels = make("div.pile-labels", { role: "status" });
    this.element = make("div.orders", {}, this.labels, this.board);
    for (const order of orders) this.add(order);
  }

  add(order) {
    // Multiples of an irrational number give each order a tilt of its own.
    const tilt = `--tilt: ${((this.orders.length * 0.618) % 1) - 0.5}`;
    const tile = make("div.order", { style: tilt }, order.map(proofCard));
    this.orders.push(order);
    this.tiles.push(tile);
    this.board.append(tile);
    this.board.setAttribute("aria-label", WORDS.piles.picture(this.orders.length));
    this.scatter(this.tiles.length - 1);
  }

  /** Draw the eye to one order. */
  point(index) {
    this.tiles.forEach((tile, other) => tile.classList.toggle("newest", other === index));
  }

  /** Light up the card at this place in every order, and lay the orders in piles if `isSorted`. */
  show({ place, isSorted }) {
    this.element.classList.toggle("picked-place", place !== null);
    this.element.classList.toggle("sorted", isSorted);
    this.tiles.forEach((tile, index) => {
      [...tile.children].forEach((card, slot) => card.classList.toggle("lit", slot === place));
      this.scatter(index);
    });
    const piles = isSorted ? pilesOf(this.orders, place) : [];
    piles.forEach((pile, column) => {
      const step = Math.min(1, (ROWS - 1) / (pile.length - 1)); // A tall pile overlaps.
      pile.forEach((index, depth) => this.put(index, column, depth * step));
    });
    const label = (pile, card) => make("span", {}, rich(WORDS.piles.pile(card, pile.length)));
    fill(this.labels, piles.map(label));
  }

  scatter(index) {
    this.put(index, index % COLUMNS, Math.floor(index / COLUMNS));
  }

  put(index, column, row) {
    const values = { "--index": index, "--column": column, "--row": row };
    for (const entry of Object.entries(values)) this.tiles[index].style.setProperty(...entry);
  }
}
