// Migrating a student's saved state (their place) from format 1.
import { copyOf, keyOf } from "./system.js";

// Format 1 numbered the screens.
const SCREENS =
  "rules play control build predict hundred million champion boast marks marksTest why unmix win ending".split(
    " ",
  );
// Format 1 stored this default system, and sent it to the room, before the student had chosen.
const UNCHOSEN = "0 0 0 0 rank rank";

export function fromFormat1({ system, hundreds, million, brag, draft, winner, ...unchanged }) {
  const place = { ...unchanged, format: 2, screen: SCREENS[unchanged.screen] };
  const wentOn = unchanged.screen > SCREENS.indexOf("build") || unchanged.prediction !== undefined;
  if (system && (wentOn || keyOf(system) !== UNCHOSEN)) {
    const results = { hundreds: hundreds ?? [] };
    if (million) results.million = { milestones: [million], latest: million, stopped: true };
    if (brag) results.boast = { ...brag, trail: brag.games ? [brag.score] : [] };
    Object.assign(place, { system, draft: copyOf(system), results: { [keyOf(system)]: results } });
  } else {
    delete place.room?.answers.system;
  }
  if (draft) place.unmixedDraft = draft;
  if (winner) place.attempts = [winner];
  return place;
}
