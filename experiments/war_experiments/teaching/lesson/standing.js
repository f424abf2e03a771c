// Which system plays, and in a room, which system and prediction the class counts.
import { make } from "../../output/web/dom.js";
import { badge } from "./builder.js";
import { WORDS } from "./script.js";
import { keyOf } from "./system.js";

const words = WORDS.standing;

export function standing(state, link) {
  const isInUse = !state.draft || keyOf(state.draft) === keyOf(state.system);
  return [!isInUse && make("p", {}, words.unconfirmed), link && inTheClass(state, link)];
}

/** As the server has told the phone. */
function inTheClass(state, link) {
  const { system, prediction, isLate } = link.room.counts ?? {};
  const isWaiting = ["system", "prediction"].some(
    (name) => link.room.answers[name]?.sent === false,
  );
  if (!system) return isWaiting && make("p", {}, words.unsent);
  const wasPredicted = state.results?.[keyOf(system)]?.prediction !== undefined;
  const missing = wasPredicted && !isWaiting ? words.latePrediction : words.noPrediction;
  const remarks = [
    isLate && words.late,
    isWaiting
      ? words.unsent
      : state.system && keyOf(system) !== keyOf(state.system) && words.changed,
    prediction === null ? missing : words.prediction(prediction),
  ];
  return [badge(words.counts, system), make("p", {}, remarks.filter(Boolean).join(" "))];
}
