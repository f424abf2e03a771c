// Chapter 7 ends: the winner's retest, and the summary.
import { make, paragraph, percent, strong } from "../../../output/web/dom.js";
import { badge } from "../builder.js";
import { verdictOf } from "../intervals.js";
import { bestAttempt, resultsOf } from "../progress.js";
import {
  actions,
  bigNumber,
  captioned,
  chips,
  claimAndRetest,
  finding,
  retestButton,
  savePython,
} from "../widgets.js";

const IDEAS = {
  "Illusion of control": "Feeling in charge of what is pure chance.",
  "Equivalence test": "Showing that any edge fits inside a small margin.",
  "P-hacking": "Trying, picking and stopping until luck looks like a result.",
  "Positive control": "Planting an edge, to check that a test can see one.",
};

function confetti() {
  // Multiples of two irrational numbers scatter the pieces evenly.
  const pieces = Array.from({ length: 48 }, (_, index) =>
    make("i", { style: `--across: ${(index * 0.618) % 1}; --down: ${(index * 0.414) % 1}` }),
  );
  return make("div.confetti", { "aria-hidden": "true" }, pieces);
}

const heldUp = ({ fresh }) => Boolean(fresh) && verdictOf(fresh) === "better";

export const victory = {
  name: "victory",
  chapter: 7,
  title: "Is it real this time?",
  todo(state) {
    const best = bestAttempt(state);
    if (!best.fresh) return "Test it";
    return !heldUp(best) && "Go back for a better one";
  },
  draw(page) {
    const best = bestAttempt(page.state);
    const evidence = [badge("Your best", best.system), claimAndRetest("Its first test", best)];
    if (!best.fresh) {
      return {
        above: paragraph(
          "The last two winners won only about half of their new games. Will yours hold up?",
        ),
        stage: evidence,
        below: actions(retestButton(best, { rules: "ordered", player: best.system }, page)),
      };
    }
    const score = percent(best.fresh.score, 1);
    if (!heldUp(best)) {
      return {
        stage: evidence,
        below: finding(`On new games it won ${score}, so its lead may have been luck.`),
      };
    }
    return {
      stage: [confetti(), make("p.quote", {}, "It's real!"), bigNumber(score, "won"), evidence],
      below: finding("It holds up on new games. You found a real edge, and you showed it."),
    };
  },
};

export const ending = {
  name: "ending",
  chapter: 7,
  title: "What you found",
  draw({ state }) {
    const best = bestAttempt(state);
    const wins = (words, { score }) =>
      captioned([words, strong(percent(score, 1))], chips(Math.round(100 * score), 100));
    const ideas = Object.entries(IDEAS).map(([idea, meaning]) =>
      make("div", {}, make("dt", {}, idea), make("dd", {}, meaning)),
    );
    return {
      above: paragraph(
        strong("A choice matters only if the options differ, and you can tell how."),
      ),
      stage: [
        wins("Cards mixed: your system won ", resultsOf(state).million.latest),
        wins("Cards in order: your best won ", best.fresh ?? best),
      ],
      below: [make("dl", {}, ideas), savePython(best.system, "ordered")],
    };
  },
};
