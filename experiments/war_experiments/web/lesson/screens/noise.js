// Chapter 4: two ways to make a winner out of noise.
import { intervals } from "../../charts.js";
import { button, make, paragraph, percent, strong } from "../../dom.js";
import { Chance, newSeed } from "../chance.js";
import { randomSystem } from "../system.js";
import { actions, finding, inWords } from "../widgets.js";

const RIVALS = 20, FRESH_GAMES = 50_000;

/** A claim beside its retest on fresh games, or the button that runs that. */
function retest(claim, label, player, { run, redraw }) {
  if (!claim.fresh) {
    const start = async () => redraw(claim.fresh = await run({ player, games: FRESH_GAMES }));
    return actions(button("Test it on fresh games", start, { "data-focus": true }));
  }
  return [
    intervals([{ label, score: claim.score, best: true }, { ...claim.fresh, label: "Fresh", digits: 1 }], { reach: claim.score > 0.75 ? 0.5 : 0.25 }),
    finding(`On fresh games it won ${inWords(claim.fresh)}`),
  ];
}

export const bestOfMany = {
  chapter: 4,
  title: "Find a champion",
  done: state => state.champion?.fresh,
  draw(page) {
    const { state, run, redraw } = page, champion = state.champion;
    async function hold() {
      const chance = new Chance(newSeed()), rivals = [];
      while (rivals.length < RIVALS) {
        const system = randomSystem(chance);
        rivals.push({ system, score: (await run({ player: system, games: 100 })).score });
      }
      rivals.sort((one, other) => other.score - one.score);
      redraw(state.champion = { ...rivals[0], scores: rivals.map(rival => rival.score) });
    }
    if (!champion) {
      return [
        paragraph(`Perhaps yours was just the wrong system. Let's make up ${RIVALS} others, give each 100 games, and keep the best.`),
        actions(button(`Try ${RIVALS} systems`, hold)),
      ];
    }
    return [
      paragraph(`The best of ${RIVALS} systems won `, strong(percent(champion.score)), " of its games."),
      !champion.fresh && intervals(champion.scores.map((score, place) => ({ score, best: place === 0 })), { reach: 0.25 }),
      retest(champion, "Picked", champion.system, page),
      champion.fresh && paragraph("When you pick the best of many, you pick its luck too. The luck does not come along to new games."),
    ];
  },
};

export const stopAhead = {
  chapter: 4,
  title: "Quit while you're ahead",
  done: state => state.brag?.fresh,
  draw(page) {
    const { state, run, redraw } = page, brag = state.brag ??= { games: 0, won: 0, score: 0, thrownOut: 0 };
    const ahead = brag.score > 0.5;
    async function more() {
      const { score } = await run({ player: state.system, games: 10 });
      brag.games += 10;
      brag.won += Math.round(20 * score) / 2;
      redraw(brag.score = brag.won / brag.games);
    }
    if (brag.stopped) {
      return [
        make("p.headline", {}, `Student's system wins ${percent(brag.score)} of games!`),
        retest(brag, "Boast", state.system, page),
        brag.fresh && paragraph("Your boast was true, and meant nothing: you chose when to stop",
          brag.thrownOut ? ", and threw out what you didn't like." : ".",
          " Tricks like these two are called ", strong("p-hacking"), "."),
      ];
    }
    return [
      paragraph("Here is another way to make your system look good. Play ten games at a time, and stop when it is ahead."),
      actions(
        button("Play 10 games", more, { "data-focus": brag.games > 0 }),
        button("Stop now", () => redraw(brag.stopped = true), { disabled: !ahead })),
      brag.games > 0 && [
        make("p.count", { role: "status" }, `${brag.won} wins in ${brag.games} games: ${ahead ? "ahead!" : "not ahead"}`),
        intervals([{ label: "So far", score: brag.score }]),
      ],
      brag.games >= 30 && !ahead && actions(
        button("Throw these out", () => redraw(state.brag = { games: 0, won: 0, score: 0, thrownOut: 1 }), { class: "quiet" })),
    ];
  },
};
