// Building a system by tapping cards, and showing a system.
import { make, percent } from "../../output/web/dom.js";
import { Chance, newSeed } from "./chance.js";
import { Game, rankOf } from "./engine.js";
import { GROUPS, HABITS, groupOf } from "./system.js";
import { Table, findWar } from "./table.js";

const SHORT_HABITS = { stay: "same", switch: "next" };

const radio = (name, label, checked, onchange) =>
  make("input", { type: "radio", name, "aria-label": label, checked, onchange });

export function tieIn(game) {
  const rank = rankOf(game.seats[0].up);
  return `Two ${["jack", "queen", "king", "ace"][rank - 11] ?? rank}s tie`;
}

/**
 * The `plan` has a row of four cards for each group of ties. A tap changes the draft, and plays an
 * `example` war. With a `survey`, each card shows the share of wars that it won.
 */
export function planBuilder(draft, { rules, survey, onChange }) {
  const table = new Table({});
  const warOf = (group) =>
    findWar(new Game(rules, new Chance(newSeed())), (rank) => groupOf(rank) === group);

  function pick(group, slot) {
    draft.byRank[group] = slot;
    const game = warOf(group);
    table.playExample(game, slot, `${tieIn(game)}, so card ${slot + 1}.`);
    onChange();
  }

  function choice(group, slot) {
    const share = survey?.[group][slot];
    const label = `Tie of ${GROUPS[group].name}: card ${slot + 1}`;
    return make(
      "label.choice",
      survey ? { style: `--share: ${share}` } : {},
      radio(
        `tie-${group}`,
        survey ? `${label}, which won ${percent(share)}` : label,
        draft.byRank[group] === slot,
        () => pick(group, slot),
      ),
      make("span", {}, survey ? percent(share) : String(slot + 1)),
    );
  }

  const slots = [0, 1, 2, 3];
  const heads = slots.map((slot) => make("span", {}, `Card ${slot + 1}`));
  const rows = GROUPS.map(({ name }, group) =>
    make(
      "div.plan-row",
      { role: "radiogroup", "aria-label": `Tie of ${name}` },
      make("b", {}, name),
      slots.map((slot) => choice(group, slot)),
    ),
  );
  const firstWar = warOf(Math.max(draft.byRank.indexOf(null), 0));
  table.show(firstWar);
  table.tell(`${tieIn(firstWar)}. The cards ${firstWar.mixed ? "are mixed" : "lie in order"}.`);
  const head = make(
    "div.plan-row.heads",
    { "aria-hidden": "true" },
    make("span", {}, "Tie of"),
    heads,
  );
  return {
    plan: make(survey ? "div.plan.surveyed" : "div.plan", {}, head, rows),
    example: make("div.felt", {}, table.element),
  };
}

export function habitChoices(draft, onChange) {
  return Object.entries({ afterWin: "win", afterLoss: "lose" }).map(([field, verb]) => {
    const question = `After I ${verb} a war, I play`;
    const choices = Object.entries(HABITS).map(([habit, words]) =>
      make(
        "label.choice",
        {},
        radio(field, `${question} ${words}`, draft[field] === habit, () => {
          draft[field] = habit;
          onChange();
        }),
        make("span", {}, words),
      ),
    );
    return make(
      "fieldset.habits",
      {},
      make("legend", {}, `${question}…`),
      make("div", {}, choices),
    );
  });
}

/** A compact view of a system, shown beside its results. */
export function badge(title, system) {
  const habits = [
    system.afterWin !== "rank" && `After a win: ${SHORT_HABITS[system.afterWin]}.`,
    system.afterLoss !== "rank" && `After a loss: ${SHORT_HABITS[system.afterLoss]}.`,
  ].filter(Boolean);
  const cards = system.byRank.map((slot, group) =>
    make("b", { title: `Tie of ${GROUPS[group].name}` }, String(slot + 1)),
  );
  return make(
    "p.badge",
    {},
    make("span", {}, title),
    make("span.cards", {}, cards),
    habits.length > 0 && make("small", {}, habits.join(" ")),
  );
}
