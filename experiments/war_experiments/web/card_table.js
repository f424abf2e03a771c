// The card table of every page. Its cards keep their places, so none moves under a finger.
import { make } from "./dom.js";

/**
 * `players` are { name, colour }. With `onPick`, the first player's slots are buttons.
 * Returns the element, and `show(seats)`. A seat is { pile, up, laid, lit, picking, out }: a number
 * of cards, a face or null, a list of faces or backs, and three flags. A face is { text, red }, and a
 * back is {} or { marked: true }.
 */
export function cardTable(players, slots, onPick) {
  const seats = players.map((player, number) => {
    const pile = make("div"), up = make("div"), out = make("span.out", { hidden: true }, "out");
    const laid = Array.from({ length: slots }, (_, slot) => (
      onPick && number === 0 ? make("button", { type: "button", onclick: () => onPick(slot) }) : make("div")
    ));
    const name = make("div.name", { style: `color: ${player.colour}` }, make("bdi", {}, player.name), out);
    return { pile, up, laid, out, box: make("div.seat", {}, name, make("div.cards", {}, pile, up, laid)) };
  });

  function show(shown) {
    seats.forEach(({ box, pile, up, laid, out }, number) => {
      const seat = shown[number];
      box.classList.toggle("lit", Boolean(seat.lit));
      out.hidden = !seat.out;
      draw(pile, "pile", seat.pile ? {} : null, seat.pile);
      draw(up, "up", seat.up);
      laid.forEach((place, slot) => {
        const card = seat.laid[slot], label = seat.picking && card ? slot + 1 : "";
        draw(place, card ? "laid" : "slot", card, card?.marked ? `★\n${label}` : label);
        if (place.tagName !== "BUTTON") return;
        // Not `disabled`, which would drop the keyboard's focus after each war.
        place.setAttribute("aria-disabled", !(seat.picking && card));
        place.setAttribute("aria-label", `Card ${slot + 1}${card?.marked ? ", marked" : ""}${card?.text ? `: ${card.text}` : ""}`);
      });
    });
  }

  return { element: make("div.card-table", {}, seats.map(seat => seat.box)), show };
}

function draw(place, role, card, label = "") {
  const side = !card ? "empty" : !card.text ? "back" : card.red ? "face red" : "face";
  place.className = `card ${role} ${side}${card?.text === "Joker" ? " long" : ""}`;
  place.textContent = card?.text ?? label;
}
