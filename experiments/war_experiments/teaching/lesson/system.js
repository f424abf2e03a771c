// A student's system: { byRank, afterWin, afterLoss }. room/systems.py must match.

/** The groups of tied ranks, by the highest rank in each. `byRank` has a slot for each. */
export const GROUPS = [
  { top: 3, name: "2 or 3" },
  { top: 7, name: "4 to 7" },
  { top: 10, name: "8 to 10" },
  { top: 14, name: "J to A" },
];
export const HABITS = { rank: "my plan", stay: "the same card", switch: "the next card" };

export const groupOf = (rank) => GROUPS.findIndex((group) => rank <= group.top);

/** A draft is a system with null for each card that the student has not picked yet. */
export const blankDraft = () => ({
  byRank: GROUPS.map(() => null),
  afterWin: "rank",
  afterLoss: "rank",
});
export const isComplete = (draft) => Boolean(draft) && !draft.byRank.includes(null);
export const copyOf = (system) => ({ ...system, byRank: [...system.byRank] });
export const keyOf = (system) => [...system.byRank, system.afterWin, system.afterLoss].join(" ");

export function randomSystem(chance) {
  const habit = () => Object.keys(HABITS)[chance.below(3)];
  return { byRank: GROUPS.map(() => chance.below(4)), afterWin: habit(), afterLoss: habit() };
}

/** `won` is true or false for the last war, and null before the first or if it tied again. */
export function habitOf(system, won) {
  if (won === null) return "rank";
  return won ? system.afterWin : system.afterLoss;
}

export function slotOf(system, tiedRank, won, lastSlot) {
  const habit = habitOf(system, won);
  if (habit === "rank") return system.byRank[groupOf(tiedRank)];
  return habit === "stay" ? lastSlot : (lastSlot + 1) % 4;
}

/** The same system, as the name and the code of a file for `war duel` under these rules. */
export function asPython(system, rules) {
  const name = rules === "ordered" ? "my_unmixed_system.py" : "my_system.py";
  const slots = { stay: "view.last_slot", switch: "(view.last_slot + 1) % 4" };
  const habits = [
    ["won", system.afterWin],
    ["lost", system.afterLoss],
  ].filter(([, habit]) => habit !== "rank");
  const code = [
    `# Test it with: war duel ${name} random --rules ${rules}`,
    "# Code counts from 0, so cards 1 to 4 are the slots 0 to 3.",
    "def strategy(view):",
    ...habits.map(([how, habit]) => `    if view.${how}_last_war:\n        return ${slots[habit]}`),
    ...GROUPS.slice(0, -1).map(
      (group, place) =>
        `    if view.tied_rank <= ${group.top}:\n        return ${system.byRank[place]}`,
    ),
    `    return ${system.byRank[3]}\n`,
  ].join("\n");
  return { name, code };
}
