// Chapter 4 begins: the rival's champion, which is the best of many, and its retest.
import { make } from "../../../output/web/dom.js";
import { badge } from "../builder.js";
import { Chance, newSeed } from "../chance.js";
import { crown } from "../portrait.js";
import { WORDS } from "../script.js";
import { randomSystem } from "../system.js";
import { captioned, claimAndRetest, retest, winsIn } from "../widgets.js";

const SYSTEMS = 20;
const GAMES = 100;
const words = WORDS.champion;

/** The screen's moral. A retest with mixed cards that missed 50% is owned up to first. */
export const moralOfRetest = ({ low, high }, moral) =>
  low > 0.5 || high < 0.5 ? `${WORDS.retest.missesHalf} ${moral}` : moral;

/** A card for each system, with its wins once it has played. */
function contestCards(scores) {
  const best = scores?.indexOf(Math.max(...scores));
  const cards = Array.from({ length: SYSTEMS }, (_, index) =>
    make(
      index === best ? "li.best" : "li",
      { style: `--index: ${index}` },
      scores ? String(winsIn({ score: scores[index], games: GAMES })) : "?",
      index === best && crown(),
    ),
  );
  return make(scores ? "ul.contest.played" : "ul.contest", {}, cards);
}

function scene(winner) {
  if (!winner)
    return { line: words.line(SYSTEMS), stage: captioned(words.wins, contestCards(null)) };
  const claim = { ...winner, games: GAMES };
  const his = badge(words.his, winner.system);
  if (!claim.fresh) {
    return {
      line: words.crowned(winsIn(claim)),
      stage: [captioned(words.wins, contestCards(winner.scores)), his],
    };
  }
  return {
    line: (claim.fresh.low > 0.5 ? words.justOver : words.exposed)(claim, claim.fresh),
    stage: [his, claimAndRetest(words.firstTest, claim)],
    finding: moralOfRetest(claim.fresh, words.finding),
  };
}

export const champion = {
  name: "champion",
  chapter: 4,
  todo: (state) => !state.champion?.fresh && words.todo,
  wearing: ({ champion: winner }) => winner && (winner.fresh ? "fallenCrown" : "crown"),
  draw(page) {
    const { state, run, redraw } = page;
    const winner = state.champion;
    async function holdContest() {
      const chance = new Chance(newSeed());
      const systems = Array.from({ length: SYSTEMS }, () => randomSystem(chance));
      const scores = [];
      for (const player of systems) scores.push((await run({ player, games: GAMES })).score);
      const score = Math.max(...scores);
      state.champion = { system: systems[scores.indexOf(score)], score, scores };
      redraw();
    }
    return {
      ...scene(winner),
      actions: [
        { label: words.hold(SYSTEMS), when: () => !winner, act: holdContest },
        retest(winner, { player: winner?.system }, page),
      ],
    };
  },
};
