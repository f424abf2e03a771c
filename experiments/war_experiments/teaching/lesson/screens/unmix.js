// Chapter 7: rules under which a system does win, the student's winner, and its retest.
import { make } from "../../../output/web/dom.js";
import { badge, habitChoices, planChoices } from "../builder.js";
import { faceNamed } from "../cards.js";
import { verdictOf } from "../intervals.js";
import { PROOF_CARDS } from "../orders.js";
import { crown } from "../portrait.js";
import { bestAttempt } from "../progress.js";
import { WORDS } from "../script.js";
import { blankDraft, copyOf, habitsOf, isComplete, keyOf } from "../system.js";
import { caption, captioned, claimAndRetest, retest } from "../widgets.js";
import { UNMIXED_ORDER } from "./proof.js";

// An example: three battles that the student wins, and then a war that lays the proof's cards.
const PILE = ["Q♣", "3♥", ...UNMIXED_ORDER.map((card) => PROOF_CARDS[card])];
const TIE = ["3♥", "3♠"];
const BATTLES = PILE.length / 2;
const ATTEMPT_GAMES = 4000;
const GOAL = 0.7;

/** The bottom of the pile after some of the example's battles, or in its war. */
function pile(battles, atWar) {
  const { high, low, tie } = WORDS.unmix;
  const places = PILE.map((name, index) => {
    const isThere = index < 2 * battles;
    const isNew = !atWar && index >= 2 * battles - 2;
    const label = atWar ? ["", tie, "1", "2", "3", "4"][index] : [high, low][index % 2];
    return make(
      isNew ? "div.new" : "div",
      {},
      make("div.slot", {}, isThere && faceNamed(name)),
      make("span", {}, isThere && label),
    );
  });
  return make(atWar ? "div.in-order.at-war" : "div.in-order", {}, places);
}

export const unmix = {
  name: "unmix",
  chapter: 7,
  todo: (state) => !state.survey && WORDS.unmix.todo,
  draw({ state, run, redraw }) {
    const words = WORDS.unmix;
    const atWar = Boolean(state.survey);
    const taken = atWar ? BATTLES : (state.unmixStep ?? 0);
    function take() {
      state.unmixStep = taken + 1;
      redraw();
    }
    async function playOn() {
      state.survey = await run({ kind: "survey", rules: "ordered", games: 10_000 });
      redraw();
    }
    const table = atWar ? TIE : PILE.slice(2 * taken, 2 * taken + 2);
    const ranks = table.map((name) => name[0]);
    const news = atWar ? words.war(ranks[0]) : ranks.length ? words.battle(...ranks) : words.taken;
    return {
      line: atWar ? words.atWar : taken === BATTLES ? words.pattern : words.line,
      stage: [
        captioned(news, make("div.battle", {}, table.map(faceNamed))),
        captioned(atWar ? words.laid : words.bottom, pile(taken, atWar)),
      ],
      actions: [
        { label: words.take, repeats: true, when: () => taken < BATTLES, act: take },
        { label: words.playOn, when: () => taken === BATTLES && !atWar, act: playOn },
      ],
    };
  },
};

const attemptAt = (state, draft) =>
  isComplete(draft) && state.attempts?.find((attempt) => keyOf(attempt.system) === keyOf(draft));

const beatsGuessing = (result) => Boolean(result) && verdictOf(result) === "better";

function remarkOn(state) {
  const words = WORDS.win;
  const attempt = attemptAt(state, state.unmixedDraft);
  if (!attempt) return state.attempts ? words.untested : words.line;
  if (beatsGuessing(attempt))
    return (attempt.score < GOAL ? words.better : words.great)(attempt, GOAL);
  return (verdictOf(attempt) === "worse" ? words.worse : words.close)(attempt);
}

export const win = {
  name: "win",
  chapter: 7,
  todo: (state) =>
    !beatsGuessing(bestAttempt(state)) &&
    (isComplete(state.unmixedDraft) ? WORDS.win.todo : WORDS.build.todo),
  draw({ state, link, run, answer, save, speak, redraw }) {
    const words = WORDS.win;
    const draft = (state.unmixedDraft ??= blankDraft());
    const best = bestAttempt(state);

    async function test() {
      const system = copyOf(draft);
      const job = { rules: "ordered", player: system, games: ATTEMPT_GAMES };
      const attempt = { ...(await run(job)), system };
      (state.attempts ??= []).push(attempt);
      if (attempt === bestAttempt(state)) answer("ordered", system);
      redraw();
    }

    function goBackToBest() {
      state.unmixedDraft = copyOf(best.system);
      redraw();
    }

    function onChange() {
      speak(remarkOn(state));
      save();
    }

    const bestSoFar = best && [
      badge(words.best(best), best.system),
      link && caption(words.forTheClass),
    ];
    const habits = [make("summary", {}, words.habit), habitChoices(draft, onChange)];
    return {
      line: remarkOn(state),
      stage: captioned(words.survey, planChoices(draft, onChange, state.survey)),
      finding: beatsGuessing(best) && words.finding,
      below: [bestSoFar, make("details", { open: habitsOf(draft).length > 0 }, habits)],
      actions: [
        {
          label: words.play(ATTEMPT_GAMES),
          // Each system is tested once: testing it until it got lucky would be p-hacking.
          when: () => isComplete(draft) && !attemptAt(state, draft),
          act: test,
        },
        {
          label: words.backToBest,
          quiet: true,
          when: () => best && best !== attemptAt(state, draft),
          act: goBackToBest,
        },
      ],
    };
  },
};

function confetti() {
  // Multiples of two irrational numbers scatter the pieces evenly.
  const pieces = Array.from({ length: 48 }, (_, index) =>
    make("i", { style: `--across: ${(index * 0.618) % 1}; --down: ${(index * 0.414) % 1}` }),
  );
  return make("div.confetti", { "aria-hidden": "true" }, pieces);
}

export const victory = {
  name: "victory",
  chapter: 7,
  todo(state) {
    const { fresh } = bestAttempt(state);
    if (!fresh) return WORDS.retest.todo;
    return !beatsGuessing(fresh) && WORDS.victory.todo;
  },
  draw(page) {
    const words = WORDS.victory;
    const best = bestAttempt(page.state);
    const isReal = beatsGuessing(best.fresh);
    return {
      line: isReal ? words.beaten : best.fresh ? words.spared(best.fresh) : words.line,
      stage: [
        isReal && [confetti(), make("div.crowned", {}, crown(), make("p.quote", {}, words.real))],
        badge(words.best, best.system),
        claimAndRetest(words.firstTest(best.games), best),
      ],
      finding: isReal && words.finding,
      actions: [retest(best, { rules: "ordered", player: best.system }, page)],
    };
  },
};
