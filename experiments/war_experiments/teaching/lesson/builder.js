// Building a system by tapping cards, and showing a system.
import { make, percent, say } from "../../output/web/dom.js";
import { rankName } from "./cards.js";
import { WORDS } from "./script.js";
import { GROUP_TOPS, HABITS, habitsOf } from "./system.js";
import { choice } from "./widgets.js";

const words = WORDS.system;

/** The lowest and the highest rank of a group of ties, as two small cards. */
function ranksOf(group) {
  const [low, high] = [(GROUP_TOPS[group - 1] ?? 1) + 1, GROUP_TOPS[group]].map((rank) =>
    make("b", {}, rankName(rank)),
  );
  return make("span.ranks", { "aria-hidden": "true" }, low, "–", high);
}

/**
 * A row of four cards for each group of ties. A tap changes the draft, and calls
 * `onPick(group, slot)`. With a `survey`, each card shows the share of wars that it won.
 */
export function planChoices(draft, onPick, survey = null) {
  function card(group, slot) {
    const share = survey?.[group][slot];
    const name = words.choice(group, slot);
    return choice(
      {
        group: `tie-${group}`,
        name: survey ? words.surveyed(name, share) : name,
        checked: draft.byRank[group] === slot,
        onchange() {
          draft.byRank[group] = slot;
          onPick(group, slot);
        },
        style: survey && `--share: ${share}`,
      },
      survey ? percent(share) : String(slot + 1),
    );
  }

  const slots = [0, 1, 2, 3];
  const rows = GROUP_TOPS.map((_, group) =>
    make(
      "div.plan-row",
      { role: "radiogroup", "aria-label": words.tie(group) },
      ranksOf(group),
      slots.map((slot) => card(group, slot)),
    ),
  );
  const heads = [words.tieOf, ...(survey ? slots.map(WORDS.frame.card) : [words.flip])];
  const head = make(
    "div.plan-row.heads",
    { "aria-hidden": "true" },
    heads.map((text) => make("span", {}, text)),
  );
  return make(survey ? "div.plan.surveyed" : "div.plan", {}, head, rows);
}

/** The two habits, and a line on how much of the plan they leave in use. */
export function habitChoices(draft, onChange) {
  const note = make("p.who-picks", { role: "status" });
  const showNote = () => say(note, words.whoPicks[habitsOf(draft).length]);
  const questions = Object.entries(words.questions).map(([field, question]) => {
    const choices = HABITS.map((habit) => {
      function onchange() {
        draft[field] = habit;
        showNote();
        onChange();
      }
      const name = `${question} ${words.habits[habit]}`;
      const checked = draft[field] === habit;
      return choice({ group: field, name, checked, onchange }, words.habits[habit]);
    });
    return make(
      "fieldset.habits",
      {},
      make("legend", {}, `${question}…`),
      make("div", {}, choices),
    );
  });
  showNote();
  return [note, questions];
}

/** A compact view of a system, shown beside its results. */
export function badge(title, system) {
  const habits = habitsOf(system).map((field) => words.inShort[field](system[field]));
  const cards = system.byRank.map((slot, group) =>
    make("b", { title: words.tie(group) }, String(slot + 1)),
  );
  return make(
    "p.badge",
    {},
    make("span", {}, title),
    make("span.cards", {}, cards),
    habits.length > 0 && make("small", {}, habits.join(" ")),
  );
}
