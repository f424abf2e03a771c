// A student's system: { byRank, afterWin, afterLoss }. room/systems.py must match.

/** The highest rank in each group of tied ranks. `byRank` has a slot for each group. */
export const GROUP_TOPS = [3, 7, 10, 14];
/** "rank" is no habit: the slot in `byRank` is played. */
export const HABITS = ["rank", "stay", "switch"];

export const groupOf = (rank) => GROUP_TOPS.findIndex((top) => rank <= top);
export const habitsOf = (system) =>
  ["afterWin", "afterLoss"].filter((field) => system[field] !== "rank");

/** A draft is a system with null for each card that the student has not picked yet. */
export const blankDraft = () => ({
  byRank: GROUP_TOPS.map(() => null),
  afterWin: "rank",
  afterLoss: "rank",
});
export const isComplete = (draft) => Boolean(draft) && !draft.byRank.includes(null);
export const copyOf = (system) => ({ ...system, byRank: [...system.byRank] });
export const keyOf = (system) => [...system.byRank, system.afterWin, system.afterLoss].join(" ");

export function systemOf(key) {
  const [afterWin, afterLoss] = key.split(" ").slice(-2);
  return { byRank: key.split(" ").slice(0, -2).map(Number), afterWin, afterLoss };
}

export function randomSystem(chance) {
  const habit = () => HABITS[chance.below(HABITS.length)];
  return { byRank: GROUP_TOPS.map(() => chance.below(4)), afterWin: habit(), afterLoss: habit() };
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
