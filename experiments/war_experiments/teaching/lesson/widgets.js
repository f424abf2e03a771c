// Parts that several screens use.
import { intervals, scaleFor } from "../../output/web/charts.js";
import { button, download, make, paragraph } from "../../output/web/dom.js";
import { back } from "./cards.js";
import { asPython } from "./python_file.js";
import { WORDS } from "./script.js";

const FRESH_GAMES = 50_000;

/** A text of the script, with its *bold words* and its [terms]. */
export function rich(text) {
  return text.split(/(\*.+?\*|\[.+?\])/).map((part, index) => {
    if (index % 2 === 0) return part;
    return make(part.startsWith("*") ? "strong" : "dfn", {}, part.slice(1, -1));
  });
}

export const actions = (...buttons) => make("div.actions", {}, buttons);
export const quietButton = (text, onclick) => button(text, onclick, { class: "quiet" });
export const caption = (text) => make("p.caption", {}, rich(text));
export const captioned = (text, picture) => make("div.captioned", {}, caption(text), picture);
export const bigNumber = (text, unit) => make("p.big", {}, make("b", {}, text), " ", unit);

/** A radio button with this name for a screen reader, lying unseen over its `content`. */
export function choice({ group, name, checked, onchange, disabled, style }, ...content) {
  const attributes = { type: "radio", name: group, "aria-label": name };
  return make(
    "label.choice",
    { style },
    make("input", { ...attributes, checked, onchange, disabled }),
    make("span", {}, content),
  );
}

/** Wins are counted in halves, since a game that nobody won is shared out. */
export const winsIn = ({ score, games }) => Math.round(2 * score * games) / 2;

export function fan() {
  const cards = ["1", "2", "3", "4"].map((label) => back(make("b", {}, label)));
  return make("div.fan", { "aria-hidden": "true" }, cards);
}

/** A chip for each game or pick, the first `won` of them gold. */
export function chips(won, count) {
  const each = Array.from({ length: count }, (_, index) =>
    make(index < Math.floor(won) ? "i.won" : "i", { style: `--index: ${index}` }),
  );
  return make(count === 100 ? "div.chips.hundred" : "div.chips", { "aria-hidden": "true" }, each);
}

/** A result of any length as so many of 100 chips. */
export const chipsFor = (result) => chips(Math.round(100 * (result?.score ?? 0)), 100);

/** A claimed result above its retest, `fresh`, whose row is empty until that is played. */
export function claimAndRetest(label, { score, games, fresh }) {
  const { share } = WORDS.frame;
  const rows = [
    { label, score, best: true, text: share({ score, games }) },
    { ...fresh, label: WORDS.retest.newGames(FRESH_GAMES), text: fresh ? share(fresh) : "?" },
  ];
  // With room around the claim, the scale stays as it is when the retest comes.
  const scale = scaleFor([...rows, { low: score - 0.03, high: score + 0.03 }], 0.1);
  return intervals(rows, { layout: "stacked", scale });
}

/** The action that tests a claim on new games, once. */
export function retest(claim, job, { run, redraw }) {
  return {
    label: WORDS.retest.button,
    when: () => claim && !claim.fresh,
    async act() {
      claim.fresh = await run({ ...job, games: FRESH_GAMES });
      redraw();
    },
  };
}

/** A course site may silently block the download, so the code is shown as well. */
export function savePython(system, rules) {
  const { name, code } = asPython(system, rules);
  const copy = make(
    "div",
    { hidden: true },
    paragraph(WORDS.system.copy(name)),
    make("pre", {}, code),
  );
  const save = () => {
    download(name, code);
    copy.hidden = false;
    copy.scrollIntoView({ block: "nearest" });
  };
  return [actions(quietButton(WORDS.system.save, save)), copy];
}
