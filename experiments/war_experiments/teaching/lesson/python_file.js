// A student's system as a file for `war duel`.
import { WORDS } from "./script.js";
import { GROUP_TOPS } from "./system.js";

/** The file's name and its code, for a test under these rules. */
export function asPython(system, rules) {
  const name = rules === "ordered" ? "my_unmixed_system.py" : "my_system.py";
  const slots = { stay: "view.last_slot", switch: "(view.last_slot + 1) % 4" };
  const habits = [
    ["won", system.afterWin],
    ["lost", system.afterLoss],
  ].filter(([, habit]) => habit !== "rank");
  const code = [
    ...WORDS.system.comments(`war duel ${name} random --rules ${rules}`).map((line) => `# ${line}`),
    "def strategy(view):",
    ...habits.map(([how, habit]) => `    if view.${how}_last_war:\n        return ${slots[habit]}`),
    ...GROUP_TOPS.slice(0, -1).map(
      (top, group) => `    if view.tied_rank <= ${top}:\n        return ${system.byRank[group]}`,
    ),
    `    return ${system.byRank[3]}\n`,
  ].join("\n");
  return { name, code };
}
