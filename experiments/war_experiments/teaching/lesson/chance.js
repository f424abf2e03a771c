// Seeded random numbers, by Doty-Humphrey's small fast counting generator (sfc32).

export const newSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];

export class Chance {
  constructor(seed) {
    this.state = Int32Array.of(0, seed, 0, 1);
    for (let round = 0; round < 20; round++) this.below(1);
  }

  /** A whole number from 0 to `limit - 1`. */
  below(limit) {
    const state = this.state,
      b = state[1],
      c = state[2],
      bits = (state[0] + b + state[3]++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + bits;
    return (((bits >>> 0) * limit) / 2 ** 32) | 0;
  }

  /** Fisher and Yates's shuffle of the first `count` cards. */
  shuffle(cards, count) {
    for (let place = 1; place < count; place++) {
      const other = this.below(place + 1),
        card = cards[place];
      cards[place] = cards[other];
      cards[other] = card;
    }
  }
}
