// Many games against a random opponent. Each experiment yields what it has found so far.
import { Chance } from "./chance.js";
import { Game, SLOTS, rankOf, shuffledHands } from "./engine.js";
import { Tally, fixedInterval, sequentialInterval } from "./intervals.js";
import { GROUP_TOPS, groupOf, slotOf } from "./system.js";

const DEALS_IN_A_STEP = 2000;

/** A real mark is on the highest laid card, and a false mark on a random card. */
export function markedSlot(seat, real, chance) {
  if (!real) return chance.below(seat.laidCount);
  let best = 0;
  for (let slot = 1; slot < seat.laidCount; slot++)
    if (rankOf(seat.laid[slot]) > rankOf(seat.laid[best])) best = slot;
  return best;
}

/** Play a dealt game out, and return the seat's points: 2 for a win, and 1 if nobody won. */
export function playOut(game, number, player) {
  const seat = game.seats[number],
    chance = game.chance;
  let slot = 0;
  for (game.skipToWar(); !game.over; game.skipToWar()) {
    const won = game.warWinner < 0 ? null : game.warWinner === number;
    slot = player.byRank
      ? slotOf(player, rankOf(seat.up), won, slot)
      : markedSlot(seat, player.realMark, chance);
    if (number === 0) game.flip(slot, chance.below(SLOTS));
    else game.flip(chance.below(SLOTS), slot);
  }
  return game.winner < 0 ? 1 : 2 * (game.winner === number);
}

/** As `war duel`: each deal from both seats. `player` is a system, or { realMark } to follow a mark. */
function playDeals(game, player, tally, upTo) {
  while (tally.deals < upTo) {
    const hands = shuffledHands(game.chance);
    tally.add(playOut(game.deal(hands), 0, player) + playOut(game.deal(hands), 1, player));
  }
}

/** A duel of fixed length. Each step but the last yields null. */
function* duel({ rules, player, games, seed }) {
  const game = new Game(rules, new Chance(seed));
  const tally = new Tally();
  while (tally.deals < games / 2) {
    playDeals(game, player, tally, Math.min(tally.deals + DEALS_IN_A_STEP, games / 2));
    yield null;
  }
  yield fixedInterval(tally);
}

/**
 * A duel that may be watched, stopped, and resumed from a look's `counts`.
 * It looks at the score often, and exactly at each number of games in `milestones`.
 */
function* watchedDuel({ rules, player, milestones, counts, seed }) {
  const game = new Game(rules, new Chance(seed));
  const tally = new Tally(counts);
  for (const games of milestones) {
    while (tally.deals < games / 2) {
      const step = Math.min(Math.max(Math.ceil(tally.deals / 5), 50), DEALS_IN_A_STEP);
      playDeals(game, player, tally, Math.min(tally.deals + step, games / 2));
      yield { ...sequentialInterval(tally), counts: tally.counts };
    }
  }
}

/** For each group of tied ranks and each slot, the share of the wars that a random choice won. */
function* survey({ rules, games, seed }) {
  const game = new Game(rules, new Chance(seed));
  const counts = GROUP_TOPS.map(() => Array.from({ length: SLOTS }, () => [0, 0]));
  for (let played = 0; played < games; played++) {
    for (game.deal(shuffledHands(game.chance)).skipToWar(); !game.over; game.skipToWar()) {
      const group = groupOf(rankOf(game.seats[0].up)),
        slot = game.chance.below(SLOTS);
      game.flip(slot, game.chance.below(SLOTS));
      if (game.warWinner >= 0) counts[group][slot][game.warWinner]++;
    }
    if (played % DEALS_IN_A_STEP === 0) yield null;
  }
  yield counts.map((slots) => slots.map(([won, lost]) => won / (won + lost)));
}

export const EXPERIMENTS = { duel, watchedDuel, survey };
