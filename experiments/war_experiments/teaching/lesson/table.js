// The table at which the student plays, and at which example wars are shown.
import { fill, make, pause, say, wantsStillness } from "../../output/web/dom.js";
import { back, face, rankName } from "./cards.js";
import { SLOTS, rankOf, shuffledHands } from "./engine.js";
import { WORDS } from "./script.js";

/** The duration of the mix's animation in cards.css. */
const LAYING_MS = 1400;

export class Table {
  /** With `onPick`, the student's cards are buttons, and the keys 1 to 4 pick too. */
  constructor({ onPick, signal }) {
    this.seats = WORDS.table.seats.map((name, seat) => ({
      name,
      pile: make("div.pile"),
      up: make("div.up"),
      slots: Array.from({ length: SLOTS }, (_, slot) =>
        onPick && seat === 0
          ? make("button.slot", { type: "button", onclick: () => onPick(slot) })
          : make("div.slot"),
      ),
    }));
    const [yours, his] = this.seats.map(({ pile, up, slots }, seat) =>
      make(
        seat === 0 ? "div.side.you" : "div.side.opponent",
        {},
        pile,
        up,
        make("div.laid", {}, slots),
      ),
    );
    this.news = make("p.news", { role: "status" });
    this.share = make("span");
    this.element = make(
      onPick ? "div.table.large" : "div.table.small",
      {},
      this.news,
      make("div.sides", {}, his, yours),
      onPick && make("div.share", {}, this.share),
    );
    const onKey = (event) => {
      const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
      const isAtTheTable = !document.querySelector("dialog[open]");
      if (isPlain && isAtTheTable && /^[1-4]$/.test(event.key)) onPick(Number(event.key) - 1);
    };
    if (onPick) addEventListener("keydown", onKey, { signal });
  }

  tell(news) {
    say(this.news, news);
  }

  /** Show the game as it stands. In a war the cards are laid and mixed. */
  show(game, markedSlot = null) {
    this.element.dataset.phase = game.atWar ? "mixed" : "battle";
    this.seats.forEach(({ name, pile, up, slots }, number) => {
      const seat = game.seats[number];
      fill(pile, back(make("b", {}, String(seat.held))), make("span.name", {}, name));
      pile.classList.toggle("empty", seat.held === 0);
      fill(up, seat.up > 0 && face(seat.up));
      up.classList.toggle("won", !game.atWar && game.taker === number);
      slots.forEach((place, slot) => {
        const isLaid = slot < seat.laidCount;
        const isMarked = number === 0 && slot === markedSlot;
        place.className = "slot";
        fill(place, isLaid && back(isMarked && make("em", {}, "★")));
        if (isLaid && number === 0) place.append(make("span.number", {}, String(slot + 1)));
        describe(place, isMarked ? WORDS.table.marked(slot) : WORDS.frame.card(slot), isLaid);
      });
    });
    const [yours, his] = game.seats.map((seat) => seat.held + seat.staked + seat.laidCount);
    this.share.style.width = `${(100 * yours) / (yours + his)}%`;
  }

  /** Play the war, and turn both picks over where they lie. The student's others may show too. */
  flip(game, slot, { showsOthers = true } = {}) {
    const laid = game.seats.map((seat) => [...seat.laid.slice(0, seat.laidCount)]);
    const picks = flipAgainstRandom(game, slot);
    this.element.dataset.phase = "flipped";
    this.seats.forEach(({ slots }, number) => {
      laid[number].forEach((card, index) => {
        const place = slots[index];
        const isPicked = index === picks[number];
        const isShown = isPicked || (number === 0 && showsOthers);
        if (isShown) fill(place, face(card));
        place.classList.add(isPicked ? "picked" : "passed");
        place.classList.toggle("won", isPicked && game.warWinner === number);
        const name = WORDS.table.flipped(index, rankName(rankOf(card)));
        describe(place, isShown ? name : WORDS.frame.card(index), false);
      });
    });
  }

  /** Lay a war, say why this slot is picked, and flip it. A later example takes over. */
  async playExample(game, slot, reason) {
    const example = (this.example = Symbol());
    this.show(game);
    this.tell(reason);
    if (!wantsStillness()) await pause(LAYING_MS);
    if (example !== this.example) return;
    this.flip(game, slot % game.seats[0].laidCount);
    this.tell(`${reason} ${WORDS.table.outcomes[outcomeOf(game.warWinner)]}`);
  }
}

/** Not `disabled`, which would drop the keyboard's focus after each war. */
function describe(place, label, canBePicked) {
  if (place.tagName !== "BUTTON") return;
  place.setAttribute("aria-label", label);
  place.setAttribute("aria-disabled", String(!canBePicked));
}

/** Play a war with the student's slot and a random one, and return both slots. */
export function flipAgainstRandom(game, slot) {
  const slots = [slot, game.chance.below(SLOTS) % game.seats[1].laidCount];
  game.flip(...slots);
  return slots;
}

/** How a war or a game with this winning seat went for the student. */
export const outcomeOf = (winner) => ["tied", "won", "lost"][winner + 1];

/** Play on at random, dealing again if need be, to a war with four cards each that `fits`. */
export function findWar(game, fits = () => true) {
  const isFull = () => game.seats.every((seat) => seat.laidCount === SLOTS);
  while (true) {
    if (game.over ?? true) game.deal(shuffledHands(game.chance));
    game.skipToWar();
    if (game.over) continue;
    if (isFull() && fits(rankOf(game.seats[0].up))) return game;
    flipAgainstRandom(game, game.chance.below(SLOTS));
  }
}
