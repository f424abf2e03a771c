// Chapter 5: the rival's marked decks, which are the positive control.
import { make, say } from "../../../output/web/dom.js";
import { back, faceNamed } from "../cards.js";
import { Chance, newSeed } from "../chance.js";
import { Game } from "../engine.js";
import { markedSlot } from "../experiments.js";
import { verdictOf } from "../intervals.js";
import { WORDS } from "../script.js";
import { Table, findWar, outcomeOf } from "../table.js";
import { captioned, chipsFor, choice } from "../widgets.js";

const DECKS = [0, 1];
const WARS_EACH = 4;
const REVEAL_MS = 1500;
const words = WORDS.marks;

const wearing = () => "mask";
const star = () => make("em", {}, "★");
const recordOf = ({ starred, won }, deck) => words.record(starred[deck], won[deck]);
const hasPlayed = (trial) => trial.wars >= DECKS.length * trial.warsEach;

/** Four cards face up, with a star over one. */
function example(marked) {
  const cards = ["5♦", "K♠", "3♣", "9♥"].map((name, slot) =>
    make("div", {}, faceNamed(name), slot === marked && star()),
  );
  return make("div.starred", { "aria-hidden": "true" }, cards);
}

export const marking = {
  name: "marking",
  chapter: 5,
  wearing,
  draw: () => ({
    line: WORDS.marking.line,
    stage: [captioned(WORDS.marking.real, example(1)), captioned(WORDS.marking.fake, example(2))],
  }),
};

function playBothDecks({ state: { marks: trial }, save, speak, redraw, signal }) {
  const table = new Table({ onPick: pick, signal });
  const tally = make("p.caption.record");
  let game, deck, mark;

  function nextWar() {
    if (signal.aborted) return;
    if (hasPlayed(trial)) {
      redraw();
      return document.querySelector(".decks").focus();
    }
    const nextDeck = Math.floor(trial.wars / trial.warsEach);
    if (nextDeck !== deck) speak(words.decks[nextDeck]);
    deck = nextDeck;
    game = findWar(new Game("choose", new Chance(newSeed())));
    mark = markedSlot(game.seats[0], deck === trial.real, game.chance);
    table.element.dataset.deck = deck;
    table.show(game, mark);
    table.tell(words.war(deck, (trial.wars % trial.warsEach) + 1, trial.warsEach));
    say(tally, recordOf(trial, deck));
  }

  function pick(slot) {
    if (mark === null) return;
    table.flip(game, slot, { showsOthers: false }); // They would give the deck away at once.
    const outcome = outcomeOf(game.warWinner);
    table.tell(words.outcomes[outcome]);
    const remarks = { won: words.starWon, lost: words.starLost, tied: words.starTied };
    const lines = slot === mark ? remarks[outcome] : words.starPassed;
    speak(lines[trial.wars % lines.length]);
    if (slot === mark) trial.starred[deck]++;
    if (slot === mark && outcome === "won") trial.won[deck]++;
    say(tally, recordOf(trial, deck));
    trial.wars++;
    mark = null;
    save();
    setTimeout(nextWar, REVEAL_MS);
  }

  nextWar();
  return { stage: [table.element, tally] };
}

function guessTheDeck({ state: { marks: trial }, save }) {
  const choices = DECKS.map((deck) => {
    const settings = {
      group: "deck",
      name: `${words.deck(deck)}. ${recordOf(trial, deck)}`,
      checked: (trial.guess ?? trial.leaning) === deck,
      disabled: trial.guess !== undefined,
      onchange() {
        trial.leaning = deck;
        save();
      },
    };
    return choice(settings, back(star()), make("b", {}, words.deck(deck)), recordOf(trial, deck));
  });
  const question = make("legend.caption", {}, words.question);
  return {
    line: words.whichOne,
    stage: make("fieldset.decks", { tabindex: -1 }, question, make("div", {}, choices)),
  };
}

export const marks = {
  name: "marks",
  chapter: 5,
  wearing,
  todo({ marks: trial }) {
    if (!hasPlayed(trial)) return words.todo;
    return (trial.guess ?? trial.leaning) === undefined && words.todoGuess;
  },
  confirm({ state: { marks: trial }, answer }) {
    trial.guess ??= trial.leaning;
    answer("mark", trial.guess === trial.real);
  },
  draw(page) {
    page.state.marks ??= {
      real: newSeed() % 2,
      warsEach: WARS_EACH,
      wars: 0,
      starred: [0, 0],
      won: [0, 0],
    };
    return hasPlayed(page.state.marks) ? guessTheDeck(page) : playBothDecks(page);
  },
};

export const marksTest = {
  name: "marksTest",
  chapter: 5,
  wearing: (state) => !state.marks.results && wearing(),
  todo: (state) => !state.marks.results && WORDS.marksTest.todo,
  draw({ state: { marks: trial }, run, redraw }) {
    const text = WORDS.marksTest;
    const { results, real, guess } = trial;
    async function test() {
      const follow = (deck) => run({ player: { realMark: deck === real }, games: 2000 });
      trial.results = [await follow(0), await follow(1)];
      redraw();
    }
    const stage = DECKS.map((deck) => {
      const label = text.label(deck, deck === guess);
      const result = results?.[deck];
      return captioned(result ? `${label}: ${text.result(result)}` : label, chipsFor(result));
    });
    const isCaught = results && verdictOf(results[real]) === "better";
    return {
      line: !results ? text.line : isCaught ? text.caught(real) : text.missed,
      stage,
      finding: results && `${guess === real ? text.right : text.wrong} ${text.finding}`,
      actions: [{ label: text.test, when: () => !results, act: test }],
    };
  },
};
