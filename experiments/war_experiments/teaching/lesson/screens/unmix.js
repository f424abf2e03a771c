// Chapter 7: rules under which a system does win.
import { fill, make, paragraph, percent } from "../../../output/web/dom.js";
import { badge, habitChoices, planBuilder } from "../builder.js";
import { faceNamed } from "../cards.js";
import { verdictOf } from "../intervals.js";
import { bestAttempt } from "../progress.js";
import { blankDraft, copyOf, isComplete, keyOf } from "../system.js";
import { actions, captioned, finding, mainButton, quietButton } from "../widgets.js";

// An example: three battles that the student wins, and then a war.
const BATTLES = [
  ["J♠", "2♥"],
  ["A♦", "6♣"],
  ["Q♣", "4♦"],
];
const GOAL = 0.7;

/** The bottom of the pile after some of the example's battles. In the war, the 2 has tied. */
function pile(battles, atWar) {
  const labels = atWar ? ["", "tie", "1", "2", "3", "4"] : Array(3).fill(["high", "low"]).flat();
  const places = BATTLES.flat().map((name, index) => {
    const isThere = index < 2 * battles;
    const isNew = !atWar && index >= 2 * battles - 2;
    return make(
      isNew ? "div.new" : "div",
      {},
      make("div.slot", {}, isThere && faceNamed(name)),
      make("span", {}, isThere && labels[index]),
    );
  });
  return make(atWar ? "div.in-order.at-war" : "div.in-order", {}, places);
}

export const unmix = {
  name: "unmix",
  chapter: 7,
  title: "Unmix the cards",
  todo: (state) => !state.survey && "See what changes",
  draw({ state, run, redraw }) {
    const step = state.survey ? BATTLES.length + 1 : (state.unmixStep ?? 0);
    const atWar = step > BATTLES.length;
    function goOn() {
      state.unmixStep = step + 1;
      redraw();
    }
    async function watchGames() {
      state.survey = await run({ kind: "survey", rules: "ordered", games: 10_000 });
      redraw();
    }
    const battle = BATTLES[step];
    const table = atWar ? ["2♥", "2♠"] : battle;
    const news = battle
      ? `Your ${battle[0][0]} beats the ${battle[1][0]}`
      : "See the pattern? High, low, high, low…";
    return {
      above: paragraph(
        "New rule: nothing is ever mixed. Won cards go under the pile in order, the winner's first.",
      ),
      stage: [
        captioned(
          atWar ? "Later your 2 ties. War!" : news,
          make("div.battle", {}, table?.map(faceNamed)),
        ),
        captioned(
          atWar ? "You lay the next four, in order" : "The bottom of your pile",
          pile(Math.min(step, BATTLES.length), atWar),
        ),
      ],
      below: atWar
        ? finding(
            "A low card tied, so card 1 is likely to be high. Now the tie is a clue! ",
            "Next, see what 10,000 such games show.",
          )
        : actions(battle ? mainButton("Take both cards", goOn) : mainButton("Play on", watchGames)),
    };
  },
};

const attemptAt = (state, draft) =>
  isComplete(draft) && state.attempts?.find((attempt) => keyOf(attempt.system) === keyOf(draft));

const hasWinner = (state) =>
  Boolean(bestAttempt(state)) && verdictOf(bestAttempt(state)) === "better";

function verdictOn(attempt) {
  const advice = {
    better: attempt.score < GOAL ? `Better than guessing! Can you pass ${percent(GOAL)}?` : "Wow!",
    worse: "That is worse than guessing, so the cards do matter. Try others.",
  }[verdictOf(attempt)];
  return finding(
    `This system won ${percent(attempt.score, 1)} of 4,000 games. `,
    advice ?? "That is too close to guessing. Try other cards.",
  );
}

export const win = {
  name: "win",
  chapter: 7,
  title: "Build a real winner",
  todo: (state) =>
    !hasWinner(state) && (isComplete(state.unmixedDraft) ? "Beat 50%" : "Tap a card in each row"),
  draw({ state, run, answer, save, redraw }) {
    const draft = (state.unmixedDraft ??= blankDraft());
    const outcome = make("div");

    async function test() {
      const system = copyOf(draft);
      const attempt = { ...(await run({ rules: "ordered", player: system, games: 4000 })), system };
      (state.attempts ??= []).push(attempt);
      if (attempt === bestAttempt(state)) answer("ordered", system);
      redraw();
    }

    function goBackToBest() {
      state.unmixedDraft = copyOf(bestAttempt(state).system);
      redraw();
    }

    // Each system is tested once: testing it until it got lucky would be p-hacking.
    function showOutcome() {
      const attempt = attemptAt(state, draft);
      const best = bestAttempt(state);
      const testButton = mainButton("Play 4,000 games", test);
      testButton.disabled = !isComplete(draft);
      fill(
        outcome,
        attempt ? verdictOn(attempt) : actions(testButton),
        best &&
          best !== attempt && [
            badge(`Your best won ${percent(best.score, 1)}`, best.system),
            actions(quietButton("Go back to my best", goBackToBest)),
          ],
      );
    }

    function onChange() {
      save();
      showOutcome();
    }

    showOutcome();
    const { plan, example } = planBuilder(draft, {
      rules: "ordered",
      survey: state.survey,
      onChange,
    });
    const hasHabit = draft.afterWin !== "rank" || draft.afterLoss !== "rank";
    return {
      above: paragraph("Here is how often each card won its war. Tap the best in each row."),
      stage: plan,
      below: [
        outcome,
        example,
        make(
          "details",
          { open: hasHabit },
          make("summary", {}, "Add a habit"),
          habitChoices(draft, onChange),
        ),
      ],
    };
  },
};
