// War for two players, under the rules "choose" and "ordered". Tests compare it with the real engine.
// A card is 4 * rank + suit.

export const SLOTS = 4;
export const rankOf = (card) => card >> 2;
const MAX_BATTLES = 10_000;

export function shuffledHands(chance) {
  const deck = new Uint8Array(52);
  for (let place = 0; place < 52; place++) deck[place] = 8 + place;
  chance.shuffle(deck, 52);
  return [deck.slice(0, 26), deck.slice(26)];
}

class Seat {
  ring = new Uint8Array(256); // The pile, as a ring buffer from `top` to `end`.
  top = 0;
  end = 0;
  stake = new Uint8Array(128);
  staked = 0;
  laid = new Uint8Array(SLOTS);
  laidCount = 0;
  up = 0;

  get held() {
    return this.end - this.top;
  }
  draw() {
    return this.ring[this.top++ & 255];
  }
  take(cards, count) {
    for (let place = 0; place < count; place++) this.ring[this.end++ & 255] = cards[place];
  }
  turnUp(card) {
    this.up = this.stake[this.staked++] = card;
  }

  /** The decision. The unflipped cards join the stake in slot order, then the flipped one. */
  flipLaid(action) {
    const chosen = action % this.laidCount;
    for (let slot = 0; slot < this.laidCount; slot++)
      if (slot !== chosen) this.stake[this.staked++] = this.laid[slot];
    this.turnUp(this.laid[chosen]);
    this.laidCount = 0;
  }
}

export class Game {
  seats = [new Seat(), new Seat()];

  constructor(rules, chance) {
    this.mixed = rules === "choose";
    this.chance = chance;
  }

  deal(hands) {
    this.seats.forEach((seat, number) => {
      seat.top = seat.end = seat.staked = seat.laidCount = seat.up = 0;
      seat.take(hands[number], hands[number].length);
    });
    this.battles = this.wars = this.pot = 0;
    this.atWar = this.over = false;
    // Seats, or -1 for nobody. `warWinner` is -1 after a war that tied again, too.
    this.taker = this.winner = this.warWinner = -1;
    return this;
  }

  /** Both players turn up a card: the top one, or in a war the one in their slot. */
  flip(leftSlot, rightSlot) {
    const left = this.seats[0],
      right = this.seats[1],
      wasWar = this.atWar;
    if (wasWar) {
      left.flipLaid(leftSlot);
      right.flipLaid(rightSlot);
    } else {
      this.battles++;
      left.turnUp(left.draw());
      right.turnUp(right.draw());
    }
    const lead = rankOf(left.up) - rankOf(right.up);
    this.atWar = lead === 0 && left.held > 0 && right.held > 0;
    if (this.atWar) this.layWar();
    else this.settle(lead || left.held - right.held); // On a tie, a player without cards loses.
    if (wasWar) this.warWinner = this.atWar ? -1 : this.taker;
  }

  layWar() {
    this.wars++;
    for (const seat of this.seats) {
      seat.laidCount = Math.min(SLOTS, seat.held);
      for (let slot = 0; slot < seat.laidCount; slot++) seat.laid[slot] = seat.draw();
      if (this.mixed) this.chance.shuffle(seat.laid, seat.laidCount);
    }
  }

  settle(lead) {
    this.taker = lead === 0 ? -1 : lead > 0 ? 0 : 1;
    const winner = this.seats[lead > 0 ? 0 : 1],
      loser = this.seats[lead > 0 ? 1 : 0];
    this.pot = winner.staked + loser.staked;
    if (lead === 0) {
      for (const seat of this.seats) seat.take(seat.stake, seat.staked);
    } else {
      for (let place = 0; place < loser.staked; place++)
        winner.stake[winner.staked + place] = loser.stake[place];
      if (this.mixed) this.chance.shuffle(winner.stake, this.pot);
      winner.take(winner.stake, this.pot);
      if (loser.held === 0) this.winner = this.taker;
    }
    winner.staked = loser.staked = 0;
    this.over = lead === 0 || this.winner >= 0 || this.battles >= MAX_BATTLES;
  }

  /** Play plain battles up to the next war, or the end. */
  skipToWar() {
    while (!this.atWar && !this.over) {
      this.hurry();
      this.flip(0, 0);
    }
  }

  /** The same as `flip`, but faster, for as long as there is no tie and the game cannot end. */
  hurry() {
    const left = this.seats[0],
      right = this.seats[1],
      leftRing = left.ring,
      rightRing = right.ring;
    let leftTop = left.top,
      rightTop = right.top,
      leftEnd = left.end,
      rightEnd = right.end;
    // Shuffling a pot of two cards takes one random bit. This draws 24 bits at once.
    const coins = this.mixed ? this.chance.below(2 ** 24) : 0,
      most = Math.min(24, MAX_BATTLES - this.battles - 1);
    let played = 0;
    for (; played < most && leftEnd - leftTop > 1 && rightEnd - rightTop > 1; played++) {
      const leftCard = leftRing[leftTop & 255],
        rightCard = rightRing[rightTop & 255];
      if (rankOf(leftCard) === rankOf(rightCard)) break;
      // Avoids an unpredictable branch: the pot goes under both piles, and only the winner's grows.
      const rightWins = (leftCard - rightCard) >>> 31,
        swap = (leftCard ^ rightCard) & -(rightWins ^ ((coins >> played) & 1));
      leftRing[leftEnd & 255] = rightRing[rightEnd & 255] = leftCard ^ swap;
      leftRing[(leftEnd + 1) & 255] = rightRing[(rightEnd + 1) & 255] = rightCard ^ swap;
      leftTop++;
      rightTop++;
      leftEnd += 2 - 2 * rightWins;
      rightEnd += 2 * rightWins;
    }
    left.top = leftTop;
    left.end = leftEnd;
    right.top = rightTop;
    right.end = rightEnd;
    this.battles += played;
  }
}
