// Chapter 4: two ways to make a winner out of noise.
import { button, make, paragraph, percent } from "../../../output/web/dom.js";
import { badge } from "../builder.js";
import { Chance, newSeed } from "../chance.js";
import { resultsOf } from "../progress.js";
import { randomSystem } from "../system.js";
import {
  actions,
  bigNumber,
  captioned,
  claimAndRetest,
  finding,
  mainButton,
  quietButton,
  retestButton,
  retestInWords,
  term,
  winsIn,
} from "../widgets.js";

const RIVALS = 20;
const WORTH_A_BOAST = 0.55;
const STEPS_SHOWN = 12;

/** A card for each rival, with its wins once it has played. */
function rivalCards(scores) {
  const best = scores?.indexOf(Math.max(...scores));
  const cards = Array.from({ length: RIVALS }, (_, index) =>
    make(
      index === best ? "li.best" : "li",
      { style: `--index: ${index}` },
      scores ? String(winsIn({ score: scores[index], games: 100 })) : "?",
    ),
  );
  return make(scores ? "ul.rivals.played" : "ul.rivals", {}, cards);
}

export const champion = {
  name: "champion",
  chapter: 4,
  title: "Find a champion",
  todo: (state) => !state.champion?.fresh && "Find one, and test it",
  draw(page) {
    const { state, run, redraw } = page;
    const winner = state.champion;
    async function holdContest() {
      const chance = new Chance(newSeed());
      const systems = Array.from({ length: RIVALS }, () => randomSystem(chance));
      const scores = [];
      for (const player of systems) scores.push((await run({ player, games: 100 })).score);
      const score = Math.max(...scores);
      state.champion = { system: systems[scores.indexOf(score)], score, scores };
      redraw();
    }
    if (!winner) {
      return {
        above: paragraph(
          `Was yours just the wrong system? Let's make up ${RIVALS} others, `,
          "give each 100 games, and keep the best.",
        ),
        stage: rivalCards(null),
        below: actions(mainButton(`Try ${RIVALS} systems`, holdContest)),
      };
    }
    if (!winner.fresh) {
      return {
        above: paragraph(`The best of the ${RIVALS} won ${percent(winner.score)} of its games!`),
        stage: [rivalCards(winner.scores), badge("The champion", winner.system)],
        below: actions(retestButton(winner, { player: winner.system }, page)),
      };
    }
    return {
      stage: [badge("The champion", winner.system), claimAndRetest("In the contest", winner)],
      below: [
        finding(retestInWords(winner.fresh)),
        paragraph("Pick the best of many, and you pick the luckiest. Its luck does not last."),
      ],
    };
  },
};

/** A column for the running score after each ten games, beside the score to reach. */
function trailOf(scores) {
  const columns = scores
    .slice(-STEPS_SHOWN)
    .map((score) =>
      make(score >= WORTH_A_BOAST ? "i.won" : "i", { style: `height: ${100 * score}%` }),
    );
  const goal = make("span", { style: `bottom: ${100 * WORTH_A_BOAST}%` }, percent(WORTH_A_BOAST));
  return make("div.trail", { "aria-hidden": "true" }, columns, goal);
}

const newBoast = (thrownOut) => ({ games: 0, won: 0, score: 0, trail: [], thrownOut });

function headline(claim, page) {
  const system = page.state.system;
  const score = percent(claim.score, claim.score < 0.51 ? 1 : 0);
  return {
    stage: [
      make("p.headline", {}, `Student's system wins ${score} of games!`),
      badge("Your system", system),
      claimAndRetest(`Your ${claim.games} games`, claim),
    ],
    below: !claim.fresh
      ? actions(retestButton(claim, { player: system }, page))
      : [
          finding(retestInWords(claim.fresh)),
          paragraph(
            "The headline was true, and meant nothing: you chose when to stop",
            claim.thrownOut ? ", and threw out what you didn't like. " : ". ",
            "Trying, picking and stopping until luck looks like a result is called ",
            term("p-hacking"),
            ".",
          ),
        ],
  };
}

export const boast = {
  name: "boast",
  chapter: 4,
  title: "Quit while you're ahead",
  todo: (state) => !resultsOf(state).boast?.fresh && "Get ahead, stop, and test it",
  draw(page) {
    const { state, run, redraw } = page;
    const results = resultsOf(state);
    const claim = (results.boast ??= newBoast(0));
    if (claim.stopped) return headline(claim, page);

    async function playTen() {
      claim.won += winsIn(await run({ player: state.system, games: 10 }));
      claim.games += 10;
      claim.score = claim.won / claim.games;
      claim.trail.push(claim.score);
      redraw();
    }
    function stop() {
      claim.stopped = true;
      redraw();
    }
    function throwOut() {
      results.boast = newBoast(claim.thrownOut + 1);
      redraw();
    }

    const isAhead = claim.score >= WORTH_A_BOAST;
    // Rounded down, so that the goal never seems to be reached before it is.
    const score = claim.games ? `${Math.floor((100 * claim.won) / claim.games)}%` : "?";
    return {
      above: paragraph(
        "Now make your own system look good. Play ten games at a time, ",
        `and stop once it has won ${percent(WORTH_A_BOAST)} or more.`,
      ),
      stage: [
        make("div", { role: "status" }, bigNumber(score, "won")),
        captioned(
          claim.games ? `${claim.won} of ${claim.games} games` : "No games yet",
          trailOf(claim.trail),
        ),
      ],
      below: actions(
        mainButton("Play 10 games", playTen),
        isAhead && button("Stop now!", stop, { class: "gold" }),
        !isAhead && claim.games >= 20 && quietButton("Throw these out", throwOut),
      ),
    };
  },
};
