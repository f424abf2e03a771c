// Migrating a student's saved state (their place) from format 2.
import { keyOf } from "./system.js";

/** Format 2 did not store how far the student had come, but their work shows it. */
function furthestWork(place) {
  const results = Object.values(place.results ?? {});
  const work = {
    ending: place.attempts?.some((attempt) => attempt.fresh?.low > 0.5),
    win: place.unmixedDraft,
    unmix: place.survey ?? place.unmixStep,
    why: place.tried,
    mix: place.mixing,
    marksTest: place.marks?.guess !== undefined,
    marks: place.marks,
    boast: results.some((result) => result.boast),
    champion: place.champion,
    million: results.some((result) => result.million),
    hundred: place.prediction !== undefined,
    predict: place.system,
    build: place.draft,
    control: place.control,
    play: place.play,
  };
  return Object.keys(work).find((screen) => work[screen]);
}

export function fromFormat2(old) {
  const { prediction, slider, tried, ...unchanged } = old;
  const place = { ...unchanged, format: 3, reached: furthestWork(old) };
  if (place.system) {
    // Format 2 had one prediction, which it showed beside whichever system was in use.
    const results = ((place.results ??= {})[keyOf(place.system)] ??= { hundreds: [] });
    Object.assign(results, { prediction, slider });
    if (place.screen === "boast" && results.boast?.stopped) place.screen = "headline";
  }
  if (place.room?.removed) Object.assign(place.room, { removed: undefined, reason: "removed" });
  if (place.marks) place.marks = { ...place.marks, warsEach: 6 };
  if (tried?.length) place.piles = { tried, place: tried[tried.length - 1], isSorted: true };
  return place;
}
