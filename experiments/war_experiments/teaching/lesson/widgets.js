// Parts that several screens use.
import { intervals, scaleFor } from "../../output/web/charts.js";
import { button, download, make, number, paragraph, percent } from "../../output/web/dom.js";
import { back } from "./cards.js";
import { asPython } from "./system.js";

const FRESH_GAMES = 50_000;

export const actions = (...buttons) => make("div.actions", {}, buttons);
export const quietButton = (text, onclick) => button(text, onclick, { class: "quiet" });
/** The button that gets the keyboard's focus when its screen is redrawn. */
export const mainButton = (text, onclick) => button(text, onclick, { "data-focus": true });
export const finding = (...children) =>
  make("p.finding", { tabindex: -1, "data-focus": true }, children);
const caption = (...children) => make("p.caption", {}, children);
export const captioned = (words, picture) => make("div.captioned", {}, caption(words), picture);
export const term = (name) => make("dfn", {}, name);
export const bigNumber = (text, unit) => make("p.big", {}, make("b", {}, text), " ", unit);

/** Wins are counted in halves, since a game that nobody won is shared out. */
export const winsIn = ({ score, games }) => Math.round(2 * score * games) / 2;

export function fan() {
  const cards = ["1", "2", "3", "4"].map((label) => back(make("b", {}, label)));
  return make("div.fan", { "aria-hidden": "true" }, cards);
}

/** A chip for each game or war, the first `won` of them gold. */
export function chips(won, count) {
  const each = Array.from({ length: count }, (_, index) =>
    make(index < Math.floor(won) ? "i.won" : "i", { style: `--index: ${index}` }),
  );
  return make(count === 100 ? "div.chips.hundred" : "div.chips", { "aria-hidden": "true" }, each);
}

/** A claimed score above its retest, `claim.fresh`, whose row is empty until that is played. */
export function claimAndRetest(label, { score, fresh }) {
  const rows = [
    { label, score, best: true, text: percent(score, score < 0.51 ? 1 : 0) },
    {
      ...fresh,
      label: `${number(FRESH_GAMES)} new games`,
      text: fresh ? percent(fresh.score, 1) : "?",
    },
  ];
  return intervals(rows, { layout: "stacked", scale: scaleFor(rows, 0.1) });
}

export function retestButton(claim, job, { run, redraw }) {
  return mainButton("Test it on new games", async () => {
    claim.fresh = await run({ ...job, games: FRESH_GAMES });
    redraw();
  });
}

/** The conclusion of a retest with mixed cards, which claims only what the games showed. */
export function retestInWords({ score, low, high }) {
  const missesHalf = low > 0.5 || high < 0.5;
  return [
    `On new games it won ${percent(score, 1)}. `,
    missesHalf
      ? "Its bar just misses 50%. Luck does that in at most 1 test in 20."
      : "Its bar covers 50%, the score for guessing.",
  ];
}

/** A course site may silently block the download, so the code is shown as well. */
export function savePython(system, rules) {
  const { name, code } = asPython(system, rules);
  const copy = make(
    "div",
    { hidden: true },
    paragraph(`If no file arrived, copy this into a file named ${name}.`),
    make("pre", {}, code),
  );
  const save = () => {
    download(name, code);
    copy.hidden = false;
    copy.scrollIntoView({ block: "nearest" });
  };
  return [actions(quietButton("Save as Python", save)), copy];
}
