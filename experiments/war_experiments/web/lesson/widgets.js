// Parts that several screens use.
import { cardTable } from "../card_table.js";
import { button, download, make, number, percent } from "../dom.js";
import { SLOTS, rankOf } from "./engine.js";
import { verdictOf } from "./intervals.js";
import { GROUPS, HABITS, asPython } from "./system.js";

export function faceOf(card) {
  const rank = rankOf(card), suit = card & 3;
  // The last character keeps phones from drawing the suit as an emoji.
  return { text: `${rank > 10 ? "JQKA"[rank - 11] : rank}${"♠♥♦♣"[suit]}\ufe0e`, red: suit === 1 || suit === 2 };
}

/** The student's table, with a line of news. The keys 1 to 4 pick a card, as tapping does. */
export function playTable(onPick, signal) {
  const players = [{ name: "You", colour: "#9bd7fb" }, { name: "Computer", colour: "#ffbf94" }];
  const table = cardTable(players, SLOTS, onPick), news = make("p.news", { "aria-live": "polite" });
  addEventListener("keydown", event => {
    if (/^[1-4]$/.test(event.key) && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) onPick(event.key - 1);
  }, { signal });
  return { element: make("div.felt", {}, news, table.element), show: table.show, news };
}

/** The game as `show` takes it. `mark` is a slot of the student's. */
export function seatsOf(game, mark) {
  return game.seats.map((seat, place) => ({
    pile: seat.held,
    up: seat.up ? faceOf(seat.up) : null,
    laid: Array.from({ length: seat.laidCount }, (_, slot) => ({ marked: place === 0 && slot === mark })),
    picking: place === 0 && game.atWar,
  }));
}

/** Flip the student's slot and a random one. Returns the table with both turned over in place. */
export function flipInPlace(game, slot) {
  const seats = seatsOf(game), slots = [slot, game.chance.below(SLOTS) % game.seats[1].laidCount];
  game.flip(...slots);
  seats.forEach((seat, place) => {
    seat.laid[slots[place]] = faceOf(game.seats[place].up);
    Object.assign(seat, { picking: false, lit: game.warWinner === place });
  });
  return seats;
}

export function systemMenus(system, onChange) {
  const menu = (label, options, value, set) => make("label.menu", {}, make("span", {}, label), make(
    "select", { onchange: event => { set(event.target.value); onChange(); } },
    Object.entries(options).map(([key, text]) => make("option", { value: key, selected: key === String(value) }, text)),
  ));
  const cards = ["card 1", "card 2", "card 3", "card 4"];
  return [
    make("fieldset.ties", {}, make("legend", {}, "When the tied cards are…"), GROUPS.map((group, place) => (
      menu(group.name, cards, system.byRank[place], slot => { system.byRank[place] = Number(slot); })
    ))),
    make("fieldset", {}, make("legend", {}, "But if my last war was…"),
      menu("a win", HABITS, system.afterWin, habit => { system.afterWin = habit; }),
      menu("a loss", HABITS, system.afterLoss, habit => { system.afterLoss = habit; })),
  ];
}

export const saveButton = (text, system) => button(text, () => download("my_system.py", asPython(system)), { class: "quiet" });
export const actions = (...buttons) => make("div.actions", {}, buttons);
export const finding = (...children) => make("p.finding", { tabindex: -1, "data-focus": true }, ...children);

/** What a test showed, and no more. */
export function inWords(result) {
  const digits = result.games > 100_000 ? 2 : 1;
  return `${percent(result.score, digits)} of ${number(result.games)} games. ` + {
    no_edge: "Any edge is smaller than half a point.",
    better: "That is more than luck would give, bar a rare fluke.",
    worse: "That is less than luck would give, bar a rare fluke.",
    undecided: "Luck alone could give that.",
  }[verdictOf(result)];
}
