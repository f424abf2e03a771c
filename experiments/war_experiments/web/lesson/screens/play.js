// Chapter 1: one real game.
import { button, countOf, fill, make } from "../../dom.js";
import { Chance, newSeed } from "../chance.js";
import { Game, SLOTS, shuffledHands } from "../engine.js";
import { actions, flipInPlace, playTable, seatsOf } from "../widgets.js";

// A mean game has 17 wars and 270 battles. With these, and a moment to choose, it takes two minutes.
const BATTLE_MS = 170, HURRIED_MS = 60, REVEAL_MS = 1500, WARS_BEFORE_SKIPPING = 12;

export const play = {
  chapter: 1,
  title: "Play a game",
  done: state => state.play?.finished,
  draw({ state, save, answer, redraw, signal }) {
    // The seed and the picks are all that is kept: a reload plays them again.
    const kept = state.play ??= { seed: newSeed(), picks: [], skipped: false, finished: false, slots: [0, 0, 0, 0], wars: 0, won: 0 };
    const game = new Game("choose", new Chance(kept.seed));
    game.deal(shuffledHands(game.chance));
    // Flip by flip, as when it is watched: `skipToWar` would draw other random numbers.
    const toNextWar = () => { while (!game.atWar && !game.over) game.flip(0, 0); };
    for (const slot of kept.picks) {
      toNextWar();
      flipInPlace(game, slot);
    }
    while (kept.skipped && !game.over) game.flip(game.chance.below(SLOTS), game.chance.below(SLOTS));

    const table = playTable(pick, signal), record = make("p"), buttons = actions();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const later = (ms, next) => setTimeout(() => signal.aborted || next(), ms);
    let picking = false;

    function goOn(battles = 0) {
      if (still) toNextWar();
      table.show(seatsOf(game));
      picking = game.atWar;
      const news = game.over ? ["The game is a draw.", "You win the game!", "The computer wins the game."][game.winner + 1]
        : picking ? "War! Pick one of your cards." : "Battles…";
      if (table.news.textContent !== news) table.news.textContent = news;
      if (game.over) kept.finished = true;
      if (game.over || picking || !battles) showRecord();
      if (game.over || picking) return save();
      later(battles < 10 ? BATTLE_MS : HURRIED_MS, () => {
        game.flip(0, 0);
        goOn(battles + 1);
      });
    }

    function pick(slot) {
      if (!picking || slot >= game.seats[0].laidCount) return;
      picking = false;
      table.show(flipInPlace(game, slot));
      table.news.textContent = ["A tie again!", `You win ${game.pot} cards!`, `You lose ${game.pot} cards.`][game.warWinner + 1];
      kept.picks.push(slot);
      kept.slots[slot]++;
      kept.wars += game.warWinner >= 0;
      kept.won += game.warWinner === 0;
      answer("game", { slots: kept.slots, wars: kept.wars, won: kept.won });
      showRecord();
      later(REVEAL_MS, goOn);
    }

    function showRecord() {
      const change = changes => () => redraw(Object.assign(kept, changes));
      record.textContent = kept.wars ? `You have won ${kept.won} of ${countOf(kept.wars, "war")}.` : "Tap a card in each war, or press 1 to 4.";
      if (game.over) fill(buttons, button("Play again", change({ seed: newSeed(), picks: [], skipped: false }), { class: "quiet" }));
      else if (kept.picks.length >= WARS_BEFORE_SKIPPING && !buttons.firstChild) {
        fill(buttons, button("Skip to the end", change({ skipped: true }), { class: "quiet" }));
      }
    }

    goOn();
    return [table.element, record, buttons];
  },
};
