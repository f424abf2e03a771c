// Which system and which prediction count for each student. course.py decides the same way.
import { countOf, make } from "../../output/web/dom.js";
import { WORDS } from "../lesson/script.js";
import { habitsOf, keyOf } from "../lesson/system.js";

const isLate = ({ answers }) => Boolean(answers.system) && !answers.entry;
const hasChanged = ({ answers: { system, entry } }) =>
  Boolean(entry) && keyOf(entry) !== keyOf(system);

export const lateSystems = (students) => students.filter(isLate).length;

function systemInWords(system) {
  const habits = habitsOf(system).map((field) => WORDS.system.inShort[field](system[field]));
  return [`Cards ${system.byRank.map((slot) => slot + 1).join(" ")}.`, ...habits].join(" ");
}

export function countsInWords(student) {
  const { entry, system, prediction } = student.answers;
  if (!system) return "No system yet.";
  const remarks = [
    systemInWords(entry ?? system),
    prediction === undefined ? "No prediction." : `Predicts ${prediction}.`,
    isLate(student) && "Missed the podium.",
    hasChanged(student) && "A newer system does not count.",
  ];
  return remarks.filter(Boolean).join(" ");
}

/** A line under a view of the podium's systems, if any student's own system is not in it. */
export function whichCount(students, { showsLate = false } = {}) {
  const late = showsLate ? 0 : lateSystems(students);
  const changed = students.filter(hasChanged).length;
  const remarks = [
    late > 0 && `Not shown: ${countOf(late, "late system")}.`,
    changed > 0 && `${countOf(changed, "system")} changed after the podium. The old one counts.`,
  ].filter(Boolean);
  return remarks.length > 0 && make("p.note", {}, remarks.join(" "));
}
