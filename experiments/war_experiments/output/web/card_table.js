// A table for any number of players, as the replay shows it.
import { make } from "./dom.js";

/**
 * `players` are { name, colour }. Returns the element, and `show(seats)`. A seat is
 * { pile, up, laid, lit, out }: a number of cards, a face or null, a list of faces or backs, and two
 * flags. A face is { text, red }, and a back is {}.
 */
export function cardTable(players, slots) {
  const seats = players.map(({ name, colour }) => {
    const pile = make("div");
    const up = make("div");
    const laid = Array.from({ length: slots }, () => make("div"));
    const title = make("div.name", { style: `color: ${colour}` }, make("bdi", {}, name));
    const box = make("div.seat", {}, title, make("div.cards", {}, pile, up, laid));
    return { box, pile, up, laid };
  });

  function show(shown) {
    seats.forEach(({ box, pile, up, laid }, number) => {
      const seat = shown[number];
      box.classList.toggle("lit", seat.lit);
      draw(pile, "pile", seat.pile ? {} : null, seat.out ? "out" : seat.pile);
      draw(up, "up", seat.up);
      laid.forEach((place, slot) =>
        draw(place, seat.laid[slot] ? "laid" : "slot", seat.laid[slot]),
      );
    });
  }

  const boxes = seats.map((seat) => seat.box);
  return { element: make("div.card-table", { style: `--slots: ${slots}` }, boxes), show };
}

function draw(place, role, card, label = "") {
  const side = !card ? "empty" : !card.text ? "back" : card.red ? "face red" : "face";
  place.className = `card ${role} ${side}${card?.text === "Joker" ? " long" : ""}`;
  place.textContent = card?.text ?? label;
}
