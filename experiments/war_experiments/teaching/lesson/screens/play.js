// The rules, and chapter 1: one real game.
import { countOf, fill, make, strong, wantsStillness } from "../../../output/web/dom.js";
import { back, faceNamed } from "../cards.js";
import { Chance, newSeed } from "../chance.js";
import { Game, SLOTS, shuffledHands } from "../engine.js";
import { Table, flipAgainstRandom, outcomeOf } from "../table.js";
import { actions, quietButton } from "../widgets.js";

// An average game (17 wars, 270 battles) takes two minutes with these delays and time to choose.
const FIRST_BATTLES_MS = 800;
const BATTLE_MS = 170;
const HURRIED_MS = 60;
const REVEAL_MS = 1800;
const WARS_BEFORE_SKIPPING = 8;

const rule = (cards, ...words) =>
  make("div.rule", {}, make("div.hand", { "aria-hidden": "true" }, cards), make("p", {}, words));

export const rules = {
  name: "rules",
  chapter: 0,
  title: "War: can you find a system?",
  nextLabel: () => "Play",
  draw: () => ({
    above: make("p", {}, "You and the computer each get half a deck. Win all the cards."),
    stage: [
      rule(
        [faceNamed("K♠"), faceNamed("7♥")],
        "You both turn up a card. The ",
        strong("higher"),
        " one takes both. Aces are high.",
      ),
      rule(
        [faceNamed("9♣"), faceNamed("9♦")],
        "A tie means ",
        strong("war"),
        ". You each lay four cards face down, and mix them.",
      ),
      rule(
        [back(), back(), faceNamed("A♥"), back()],
        strong("You pick"),
        " one to flip. The higher flip takes everything.",
      ),
    ],
  }),
};

/** Flip by flip, as when the game is watched: `skipToWar` would draw other random numbers. */
function playToNextWar(game) {
  while (!game.atWar && !game.over) game.flip(0, 0);
}

/** The seed and the picks are all that is stored of a game, so a reload replays the game. */
function replayed({ seed, picks, skipped }) {
  const game = new Game("choose", new Chance(seed));
  game.deal(shuffledHands(game.chance));
  for (const slot of picks) {
    playToNextWar(game);
    flipAgainstRandom(game, slot);
  }
  while (skipped && !game.over) game.flip(game.chance.below(SLOTS), game.chance.below(SLOTS));
  return game;
}

function newsOf(game) {
  if (game.atWar) return "War! Your cards are mixed. Pick one.";
  if (!game.over) return "The higher card takes both…";
  return ["The game is a draw.", "You win the game!", "The computer wins the game."][
    game.winner + 1
  ];
}

export const warsInWords = ({ won, wars }) =>
  wars ? `You won ${won} of ${countOf(wars, "war")}.` : "Your game ended before a war was won.";

export const play = {
  name: "play",
  chapter: 1,
  title: "Play a game",
  todo: (state) => !state.play?.finished && "Finish the game",
  draw({ state, save, answer, redraw, signal }) {
    const newGame = () => ({ seed: newSeed(), picks: [], skipped: false });
    state.play ??= { ...newGame(), finished: false, slots: [0, 0, 0, 0], wars: 0, won: 0 };
    const record = state.play;
    const game = replayed(record);
    const table = new Table({ onPick: pick, signal });
    const tally = make("p");
    const buttons = actions();
    const later = (ms, next) => setTimeout(() => signal.aborted || next(), ms);
    let isPicking = false;

    function goOn(battlesInARow = 0) {
      if (wantsStillness()) playToNextWar(game);
      table.show(game);
      table.tell(newsOf(game));
      isPicking = game.atWar;
      if (game.over) record.finished = true;
      if (game.over || isPicking) {
        showRecord();
        return save();
      }
      const usualMs = battlesInARow < 10 ? BATTLE_MS : HURRIED_MS;
      later(game.battles < 4 ? FIRST_BATTLES_MS : usualMs, () => {
        game.flip(0, 0);
        goOn(battlesInARow + 1);
      });
    }

    function pick(slot) {
      if (!isPicking || slot >= game.seats[0].laidCount) return;
      isPicking = false;
      const [yours, computers] = game.seats.map((seat) => seat.staked + seat.laidCount);
      table.flip(game, slot);
      table.tell(
        outcomeOf(game, [
          `You win the war, and take ${computers} cards!`,
          `You lose the war, and ${yours} of your cards.`,
          "A tie again!",
        ]),
      );
      record.picks.push(slot);
      record.slots[slot]++;
      if (game.warWinner >= 0) record.wars++;
      if (game.warWinner === 0) record.won++;
      answer("game", { slots: record.slots, wars: record.wars, won: record.won });
      showRecord();
      later(REVEAL_MS, goOn);
    }

    function showRecord() {
      const change = (changes) => () => redraw(Object.assign(record, changes));
      const hasBegun = record.wars > 0 || game.over;
      tally.textContent = hasBegun ? warsInWords(record) : "In a war, tap a card or press 1 to 4.";
      if (game.over) fill(buttons, quietButton("Play again", change(newGame())));
      else if (record.picks.length >= WARS_BEFORE_SKIPPING && !buttons.firstChild)
        fill(buttons, quietButton("Skip to the end", change({ skipped: true })));
    }

    showRecord();
    goOn();
    return { stage: table.element, below: make("div.record", {}, tally, buttons) };
  },
};
