// The 95% intervals of `war duel`, for two players. stats/intervals.py explains them.
import { sum } from "../../output/web/dom.js";

export const MARGIN = 0.005;
const SCORES = [0, 0.25, 0.5, 0.75, 1],
  GOAL = Math.log(2 / 0.05);
const dot = (left, right) => sum(left.map((value, place) => value * right[place]));

/** Counts of deals by their points, 0 to 4, in blocks that double in length. */
export class Tally {
  /** Resuming from `counts` loses the order of the deals, which only a fixed interval needs. */
  constructor(counts = null) {
    this.blocks = counts ? [counts] : [];
    this.deals = counts ? sum(counts) : 0;
  }

  add(points) {
    (this.blocks[32 - Math.clz32(this.deals++)] ??= [0, 0, 0, 0, 0])[points]++;
  }

  get counts() {
    return SCORES.map((_, points) => sum(this.blocks.map((block) => block[points])));
  }
  get mean() {
    return dot(this.counts, SCORES) / this.deals;
  }
}

/** For a number of deals that was fixed beforehand. */
export function fixedInterval(tally) {
  let earlier = [0, 0, 0, 0, 0];
  const bets = tally.blocks.map((block) => {
    const seen = sum(earlier) + 1,
      mean = (dot(earlier, SCORES) + 0.5) / seen;
    const variance =
      (dot(
        earlier,
        SCORES.map((score) => (score - mean) ** 2),
      ) +
        0.25) /
      seen;
    earlier = earlier.map((count, points) => count + block[points]);
    return Math.sqrt((2 * GOAL) / (tally.deals * variance));
  });
  return notRuledOut(tally, (scores, truth) =>
    sum(tally.blocks.map((block, place) => dot(block, logReturns(bets[place], scores, truth)))),
  );
}

/** Anytime-valid: the interval may be checked after every deal. */
export function sequentialInterval(tally) {
  const main = 8 * MARGIN,
    counts = tally.counts,
    bets = [];
  for (let bet = main / 4; bet < 8; bet *= 2) bets.push(bet);
  return notRuledOut(tally, (scores, truth) => {
    const each = bets.map(
      (bet) =>
        dot(counts, logReturns(bet, scores, truth)) +
        Math.log(bet === main ? 0.9 : 0.1 / (bets.length - 1)),
    );
    const most = Math.max(...each);
    return most + Math.log(sum(each.map((logWealth) => Math.exp(logWealth - most))));
  });
}

export function verdictOf({ low, high }) {
  if (low >= 0.5 - MARGIN && high <= 0.5 + MARGIN) return "no_edge";
  return low > 0.5 ? "better" : high < 0.5 ? "worse" : "undecided";
}

function logReturns(bet, scores, truth) {
  const allowed = Math.min(bet, 0.95 / Math.max(truth, 1e-12));
  return scores.map((score) => Math.log1p(allowed * (score - truth)));
}

function notRuledOut(tally, logWealth) {
  function lowest(scores, mean) {
    let below = 0,
      above = mean;
    for (let round = 0; round < 40; round++) {
      const middle = (below + above) / 2;
      if (logWealth(scores, middle) > GOAL) below = middle;
      else above = middle;
    }
    return below;
  }
  const score = tally.mean,
    high =
      1 -
      lowest(
        SCORES.map((points) => 1 - points),
        1 - score,
      );
  return { score, low: lowest(SCORES, score), high, games: 2 * tally.deals };
}
