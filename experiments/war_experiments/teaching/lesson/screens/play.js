// The rules, and chapter 1: one real game.
import { make, say, sum, wantsStillness } from "../../../output/web/dom.js";
import { back, faceNamed } from "../cards.js";
import { Chance, newSeed } from "../chance.js";
import { Game, SLOTS, rankOf, shuffledHands } from "../engine.js";
import { WORDS } from "../script.js";
import { Table, flipAgainstRandom, outcomeOf } from "../table.js";
import { caption, rich } from "../widgets.js";

// An average game (17 wars, 270 battles) takes two minutes with these delays and time to choose.
const FIRST_BATTLES_MS = 800;
const BATTLE_MS = 170;
const HURRIED_MS = 60;
const REVEAL_MS = 1800;
const WARS_BEFORE_SKIPPING = 5;
const STREAK = 3;
const words = WORDS.play;

const rule = (cards, text) =>
  make(
    "div.rule",
    {},
    make("div.hand", { "aria-hidden": "true" }, cards),
    make("p", {}, rich(text)),
  );

export const rules = {
  name: "rules",
  chapter: 0,
  draw: () => ({
    line: WORDS.rules.line,
    stage: [
      caption(WORDS.rules.goal),
      rule([faceNamed("K♠"), faceNamed("7♥")], WORDS.rules.battle),
      rule([faceNamed("9♣"), faceNamed("9♦")], WORDS.rules.war),
      rule([back(), back(), faceNamed("A♥"), back()], WORDS.rules.pick),
    ],
  }),
};

/** Flip by flip, as when the game is watched: `skipToWar` would draw other random numbers. */
function playToNextWar(game) {
  while (!game.atWar && !game.over) game.flip(0, 0);
}

/** A game is stored as its seed and its picks. This gives the game, and each pick's outcome. */
function replayed({ seed, picks, skipped }) {
  const game = new Game("choose", new Chance(seed));
  game.deal(shuffledHands(game.chance));
  const outcomes = picks.map((slot) => {
    playToNextWar(game);
    flipAgainstRandom(game, slot);
    return outcomeOf(game.warWinner);
  });
  while (skipped && !game.over) game.flip(game.chance.below(SLOTS), game.chance.below(SLOTS));
  return { game, outcomes };
}

/** How often each slot was picked, how many wars those picks decided, and how many they won. */
function summaryOf(picks, outcomes) {
  const count = (list, wanted) => list.filter((item) => item === wanted).length;
  const won = count(outcomes, "won");
  const slots = [0, 1, 2, 3].map((slot) => count(picks, slot));
  return { slots, wars: won + count(outcomes, "lost"), won };
}

export const picksInWords = ({ slots, wars, won }) =>
  words.tally({ picks: sum(slots), won, lost: wars - won, tied: sum(slots) - wars });

function remarkOnWar(outcomes) {
  const last = outcomes[outcomes.length - 1];
  if (last === "tied") return words.tiedWar;
  const decided = outcomes.filter((outcome) => outcome !== "tied");
  const streak = decided.length - 1 - decided.lastIndexOf(last === "won" ? "lost" : "won");
  if (streak >= STREAK) return last === "won" ? words.yourStreak(streak) : words.hisStreak(streak);
  const lines = last === "won" ? words.heLosesAWar : words.heWinsAWar;
  return lines[(decided.filter((outcome) => outcome === last).length - 1) % lines.length];
}

const remarkOnGame = (game) =>
  ({ won: words.heLoses, lost: words.heWins, tied: words.nobodyWins })[outcomeOf(game.winner)];

function newsOf(game) {
  if (!game.over) return game.atWar ? words.war : words.battle;
  const [yours, his] = game.seats.map((seat) => rankOf(seat.up));
  const ending = words.over[outcomeOf(game.winner)];
  return yours === his ? `${words.outOfCards} ${ending}` : ending;
}

export const play = {
  name: "play",
  chapter: 1,
  todo({ play: { finished, picks } }) {
    const warsToGo = WARS_BEFORE_SKIPPING - picks.length;
    return !finished && (warsToGo > 0 ? words.todoWars(warsToGo) : words.todo);
  },
  draw({ state, save, answer, speak, redraw, signal }) {
    const newGame = () => ({ seed: newSeed(), picks: [], skipped: false });
    // The record also holds the summary of the last game in which the student picked.
    const record = (state.play ??= { ...newGame(), finished: false, ...summaryOf([], []) });
    const { game, outcomes } = replayed(record);
    const table = new Table({ onPick: pick, signal });
    const tally = make("p.caption");
    const later = (ms, next) => setTimeout(() => signal.aborted || next(), ms);
    let isPicking = false;

    function showTally() {
      const hasBegun = outcomes.length > 0 || game.over;
      say(tally, hasBegun ? picksInWords(summaryOf(record.picks, outcomes)) : words.how);
    }

    function goOn(battlesInARow = 0) {
      if (wantsStillness()) playToNextWar(game);
      table.show(game);
      table.tell(newsOf(game));
      showTally();
      isPicking = game.atWar;
      if (game.over) {
        record.finished = true;
        speak(remarkOnGame(game));
      }
      if (game.over || isPicking) return save();
      const usualMs = battlesInARow < 10 ? BATTLE_MS : HURRIED_MS;
      later(game.battles < 4 ? FIRST_BATTLES_MS : usualMs, () => {
        game.flip(0, 0);
        goOn(battlesInARow + 1);
      });
    }

    function pick(slot) {
      if (!isPicking || slot >= game.seats[0].laidCount) return;
      isPicking = false;
      const [yours, his] = game.seats.map((seat) => seat.staked + seat.laidCount);
      table.flip(game, slot);
      const outcome = outcomeOf(game.warWinner);
      table.tell({ won: words.wonWar(his), lost: words.lostWar(yours), tied: words.tied }[outcome]);
      record.picks.push(slot);
      outcomes.push(outcome);
      const summary = summaryOf(record.picks, outcomes);
      Object.assign(record, summary);
      answer("game", summary);
      speak(remarkOnWar(outcomes));
      showTally();
      later(REVEAL_MS, goOn);
    }

    function change(changes) {
      Object.assign(record, changes);
      redraw();
    }

    speak(outcomes.length ? words.resuming : words.opening);
    goOn();
    return {
      stage: [table.element, tally],
      actions: [
        {
          label: words.skip,
          quiet: true,
          when: () => !game.over && record.picks.length >= WARS_BEFORE_SKIPPING,
          act: () => change({ skipped: true }),
        },
        { label: words.again, quiet: true, when: () => game.over, act: () => change(newGame()) },
      ],
    };
  },
};
