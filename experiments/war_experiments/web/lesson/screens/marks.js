// Chapter 5: the positive control.
import { intervals } from "../../charts.js";
import { button, fill, make, paragraph, percent, strong } from "../../dom.js";
import { Chance, newSeed } from "../chance.js";
import { Game, shuffledHands } from "../engine.js";
import { markedSlot } from "../experiments.js";
import { verdictOf } from "../intervals.js";
import { actions, finding, flipInPlace, playTable, seatsOf } from "../widgets.js";

const DECKS = ["Deck A", "Deck B"], WARS_EACH = 6, REVEAL_MS = 1100;

export const playMarks = {
  chapter: 5,
  title: "Marked cards",
  done: state => state.marks?.guess != null,
  draw({ state, save, answer, redraw, signal }) {
    const kept = state.marks ??= { real: newSeed() % 2, wars: 0, starred: [0, 0], won: [0, 0] };
    const record = deck => `${DECKS[deck]}: the ★ won ${kept.won[deck]} of the ${kept.starred[deck]} times you took it`;
    if (kept.wars >= 2 * WARS_EACH) {
      const guess = deck => () => {
        kept.guess = deck;
        answer("mark", deck === kept.real);
        redraw();
      };
      return [
        paragraph("In one deck the ★ was on your highest card. In the other it meant nothing."),
        DECKS.map((_, deck) => paragraph(`${record(deck)}.`)),
        kept.guess == null
          ? [finding("Which deck had the real mark?"), actions(DECKS.map((name, deck) => button(name, guess(deck))))]
          : finding(`You say ${DECKS[kept.guess]}. Next, let a test decide.`),
      ];
    }

    const game = new Game("choose", new Chance(newSeed())), table = playTable(pick, signal), tally = make("p.note");
    const deck = () => Math.floor(kept.wars / WARS_EACH);
    let mark = null;

    function nextWar() {
      if (signal.aborted) return;
      if (deck() > 1) return redraw();
      do game.deal(shuffledHands(game.chance)).skipToWar(); while (game.over);
      mark = markedSlot(game.seats[0], deck() === kept.real, game.chance);
      table.show(seatsOf(game, mark));
      table.news.textContent = `${DECKS[deck()]}, war ${kept.wars % WARS_EACH + 1} of ${WARS_EACH}. Pick a card.`;
      fill(tally, kept.starred[deck()] > 0 && `${record(deck())}.`);
    }

    function pick(slot) {
      if (mark === null || slot >= game.seats[0].laidCount) return;
      table.show(flipInPlace(game, slot));
      table.news.textContent = ["A tie.", "You win the war!", "You lose the war."][game.warWinner + 1];
      kept.starred[deck()] += slot === mark;
      kept.won[deck()] += slot === mark && game.warWinner === 0;
      kept.wars++;
      mark = null;
      save();
      setTimeout(nextWar, REVEAL_MS);
    }

    nextWar();
    return [paragraph("Two decks have a ★ on one card. Only one ★ is a real tip. Try both."), table.element, tally];
  },
};

export const testMarks = {
  chapter: 5,
  title: "Can our test tell?",
  done: state => state.marks.results,
  draw({ state: { marks }, run, redraw }) {
    async function test() {
      const follow = deck => run({ player: { realMark: deck === marks.real }, games: 2000 });
      redraw(marks.results = [await follow(0), await follow(1)]);
    }
    if (!marks.results) {
      return [
        paragraph("So far, our test has found no edge anywhere. But a broken test would say that too."),
        paragraph("Let it always take the ★, for 2,000 games with each deck."),
        actions(button("Test both decks", test)),
      ];
    }
    const real = marks.results[marks.real];
    return [
      intervals(marks.results.map((result, deck) => ({ ...result, label: DECKS[deck], best: deck === marks.real }))),
      finding(`${DECKS[marks.real]} had the real mark, so you were ${marks.guess === marks.real ? "right" : "wrong"}. `,
        `Following it won ${percent(real.score)} of games.`),
      verdictOf(real) === "better" && paragraph("So the test does see an edge when there is one. ",
        "Planting an effect to check a test is called a ", strong("positive control"), "."),
    ];
  },
};
