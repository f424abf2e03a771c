// Chapter 4 goes on: the student makes a winner out of noise, by choosing when to stop.
import { make, percent } from "../../../output/web/dom.js";
import { badge } from "../builder.js";
import { portrait } from "../portrait.js";
import { resultsOf, systemWith } from "../progress.js";
import { WORDS } from "../script.js";
import { bigNumber, captioned, claimAndRetest, retest, winsIn } from "../widgets.js";
import { moralOfRetest } from "./champion.js";

const WORTH_A_BOAST = 0.55;
const FEWEST_GAMES = 30;
const STEPS_SHOWN = 12;

const newBoast = (thrownOut) => ({ games: 0, won: 0, score: 0, trail: [], thrownOut });
const isAhead = ({ stopped, games, score }) =>
  stopped || (games >= FEWEST_GAMES && score >= WORTH_A_BOAST);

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

function remarkOn(claim) {
  const words = WORDS.boast;
  if (claim.stopped) return words.stopped;
  if (!claim.games) return claim.thrownOut ? words.thrownOut : words.line(WORTH_A_BOAST);
  if (isAhead(claim)) return words.ahead(claim);
  if (claim.score >= WORTH_A_BOAST) return words.tooFew(claim, FEWEST_GAMES);
  const before = { games: claim.games - 10, score: claim.trail[claim.trail.length - 2] };
  return isAhead(before) ? words.slipped(claim) : words.behind(claim);
}

export const boast = {
  name: "boast",
  chapter: 4,
  showsStanding: true,
  todo: (state) =>
    !isAhead(resultsOf(state).boast) && WORDS.boast.todo(WORTH_A_BOAST, FEWEST_GAMES),
  confirm({ state }) {
    resultsOf(state).boast.stopped = true;
  },
  draw({ state, run, redraw }) {
    const words = WORDS.boast;
    const results = resultsOf(state);
    const claim = (results.boast ??= newBoast(0));

    async function playTen() {
      claim.won += winsIn(await run({ player: state.system, games: 10 }));
      claim.games += 10;
      claim.score = claim.won / claim.games;
      claim.trail.push(claim.score);
      redraw();
    }
    function throwOut() {
      results.boast = newBoast(claim.thrownOut + 1);
      redraw();
    }

    return {
      line: remarkOn(claim),
      stage: [
        bigNumber(claim.games ? WORDS.frame.share(claim) : "?", words.won),
        captioned(words.tally(claim), trailOf(claim.trail)),
      ],
      actions: [
        { label: words.play, repeats: true, when: () => !claim.stopped, act: playTen },
        {
          label: words.throwOut,
          quiet: true,
          when: () => claim.games > 0 && !isAhead(claim),
          act: throwOut,
        },
      ],
    };
  },
};

const boaster = (state) => systemWith(state, (results) => results.boast?.stopped);

export const headline = {
  name: "headline",
  chapter: 4,
  todo: (state) => !boaster(state).results.boast.fresh && WORDS.retest.todo,
  draw(page) {
    const words = WORDS.headline;
    const { system, results } = boaster(page.state);
    const claim = results.boast;
    const { fresh } = claim;
    const wasLuck = fresh && fresh.high < claim.score;
    const paper = make(
      "div.paper",
      {},
      make("p.masthead", {}, words.paper),
      portrait("gleeful"),
      make("p.headline", {}, words.headline(claim)),
      wasLuck && make("p.stamp", {}, words.stamp),
    );
    return {
      line: !fresh ? words.line : (fresh.low > 0.5 ? words.justOver : words.exposed)(fresh),
      stage: [
        paper,
        !fresh && badge(WORDS.system.yours, system),
        claimAndRetest(words.firstTest(claim.games), claim),
      ],
      finding: fresh && moralOfRetest(fresh, words.finding),
      actions: [retest(claim, { player: system }, page)],
    };
  },
};
