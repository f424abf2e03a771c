// Chapter 5: the positive control.
import { intervals, scaleAround50 } from "../../../output/web/charts.js";
import { countOf, make, paragraph, percent } from "../../../output/web/dom.js";
import { back } from "../cards.js";
import { Chance, newSeed } from "../chance.js";
import { Game } from "../engine.js";
import { markedSlot } from "../experiments.js";
import { verdictOf } from "../intervals.js";
import { Table, findWar, outcomeOf } from "../table.js";
import { actions, captioned, finding, mainButton, term } from "../widgets.js";

const DECKS = ["Deck A", "Deck B"];
const WARS_EACH = 6;
const REVEAL_MS = 1500;

function recordOf({ starred, won }, deck) {
  if (!starred[deck]) return "You never took the ★.";
  return `You took the ★ in ${countOf(starred[deck], "war")}, and won ${won[deck]}.`;
}

function playBothDecks({ state: { marks: trial }, save, redraw, signal }) {
  const table = new Table({ onPick: pick, signal });
  const tally = make("p");
  let game, deck, mark;

  function nextWar() {
    if (signal.aborted) return;
    deck = Math.floor(trial.wars / WARS_EACH);
    if (deck === DECKS.length) return redraw();
    game = findWar(new Game("choose", new Chance(newSeed())));
    mark = markedSlot(game.seats[0], deck === trial.real, game.chance);
    table.element.dataset.deck = deck;
    table.show(game, mark);
    table.tell(`${DECKS[deck]}, war ${(trial.wars % WARS_EACH) + 1} of ${WARS_EACH}. Pick a card.`);
    tally.textContent = trial.starred[deck]
      ? recordOf(trial, deck)
      : "Try the ★. In one of two decks, it is a real tip.";
  }

  function pick(slot) {
    if (mark === null) return;
    table.flip(game, slot);
    table.tell(outcomeOf(game, ["You win the war!", "You lose the war.", "A tie."]));
    if (slot === mark) trial.starred[deck]++;
    if (slot === mark && game.warWinner === 0) trial.won[deck]++;
    trial.wars++;
    mark = null;
    save();
    setTimeout(nextWar, REVEAL_MS);
  }

  nextWar();
  return { stage: table.element, below: make("div.record", {}, tally) };
}

function guessTheDeck({ state: { marks: trial }, save }) {
  const choices = DECKS.map((name, deck) =>
    make(
      "label.choice",
      { "data-deck": deck },
      make("input", {
        type: "radio",
        name: "deck",
        checked: (trial.guess ?? trial.leaning) === deck,
        disabled: trial.guess !== undefined,
        onchange() {
          trial.leaning = deck;
          save();
        },
      }),
      make("span", {}, back(make("em", {}, "★")), make("b", {}, name), " ", recordOf(trial, deck)),
    ),
  );
  return {
    above: paragraph(
      "In one deck, the ★ was always on your highest card. In the other, it meant nothing.",
    ),
    stage: make(
      "fieldset.decks",
      { tabindex: -1, "data-focus": true },
      make("legend.caption", {}, "Which deck had the real tip?"),
      make("div", {}, choices),
    ),
  };
}

export const marks = {
  name: "marks",
  chapter: 5,
  title: "Marked cards",
  todo({ marks: trial }) {
    if (trial.wars < DECKS.length * WARS_EACH) return "Try both decks";
    return (trial.guess ?? trial.leaning) === undefined && "Pick a deck";
  },
  confirm({ state: { marks: trial }, answer }) {
    trial.guess ??= trial.leaning;
    answer("mark", trial.guess === trial.real);
  },
  draw(page) {
    page.state.marks ??= { real: newSeed() % 2, wars: 0, starred: [0, 0], won: [0, 0] };
    const hasPlayed = page.state.marks.wars >= DECKS.length * WARS_EACH;
    return hasPlayed ? guessTheDeck(page) : playBothDecks(page);
  },
};

export const marksTest = {
  name: "marksTest",
  chapter: 5,
  title: "Can our test tell?",
  todo: (state) => !state.marks.results && "Test the decks",
  draw({ state: { marks: trial }, run, redraw }) {
    async function test() {
      const follow = (deck) => run({ player: { realMark: deck === trial.real }, games: 2000 });
      trial.results = [await follow(0), await follow(1)];
      redraw();
    }
    const rows = DECKS.map((name, deck) => ({
      label: deck === trial.guess ? `${name}, your guess` : name,
      ...(trial.results ? { ...trial.results[deck], best: deck === trial.real } : { text: "?" }),
    }));
    const stage = captioned(
      "Games won by taking the ★",
      intervals(rows, { layout: "stacked", scale: scaleAround50(0.5) }),
    );
    if (!trial.results) {
      return {
        above: paragraph(
          "Our long tests keep coming out near 50%. But a broken test might do that too. ",
          "Can it find a tip that really works?",
        ),
        stage,
        below: actions(mainButton("Test both decks", test)),
      };
    }
    const real = trial.results[trial.real];
    return {
      stage,
      below: [
        finding(
          trial.guess === trial.real ? "You were right! " : "Your guess was wrong. ",
          `${DECKS[trial.real]} had the real tip, which won ${percent(real.score)} of its games.`,
        ),
        verdictOf(real) === "better" &&
          paragraph(
            "So the test does see an edge when there is one. ",
            "Planting an edge to check a test is called a ",
            term("positive control"),
            ".",
          ),
      ],
    };
  },
};
