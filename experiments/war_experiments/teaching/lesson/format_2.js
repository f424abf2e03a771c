// Migrating a student's saved state (their place) from format 2.
import { keyOf } from "./system.js";

/** Format 2 did not store how far the student had come: that is their first unfinished task. */
function firstUnfinished(place) {
  const some = (test) => Object.values(place.results ?? {}).some(test);
  const isDone = {
    play: place.play?.finished,
    control: place.control,
    build: place.system,
    predict: place.prediction !== undefined,
    hundred: some((results) => results.hundreds.length > 1),
    million: some((results) => results.million?.latest),
    champion: place.champion?.fresh,
    boast: some((results) => results.boast?.stopped),
    headline: some((results) => results.boast?.fresh),
    marks: place.marks?.guess !== undefined,
    marksTest: place.marks?.results,
    mix: place.tried,
    why: place.tried?.length > 1,
    unmix: place.survey,
    win: place.attempts,
    victory: place.attempts?.some((attempt) => attempt.fresh?.low > 0.5),
  };
  return Object.keys(isDone).find((screen) => !isDone[screen]) ?? "ending";
}

export function fromFormat2(old) {
  const { prediction, slider, tried, ...unchanged } = old;
  const place = { ...unchanged, format: 3, reached: firstUnfinished(old) };
  if (place.system) {
    const current = ((place.results ??= {})[keyOf(place.system)] ??= { hundreds: [] });
    // Format 2 had one prediction, which stayed open to change until its system was tested.
    const tested = Object.values(place.results).filter((results) => results.hundreds.length);
    const isForCurrent = tested.includes(current) || place.screen === "hundred";
    Object.assign((isForCurrent ? current : tested.pop()) ?? {}, { prediction });
    current.slider = slider ?? prediction;
    if (place.screen === "boast" && current.boast?.stopped) place.screen = "headline";
  }
  if (place.room?.removed) Object.assign(place.room, { removed: undefined, reason: "removed" });
  if (place.marks) place.marks = { ...place.marks, warsEach: 6 };
  if (tried?.length) place.piles = { tried, place: tried[tried.length - 1], isSorted: true };
  return place;
}
