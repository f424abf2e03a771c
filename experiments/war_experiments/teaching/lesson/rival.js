// The rival's place on the page: his face, and what he says.
import { byId, fill, make } from "../../output/web/dom.js";
import { portrait } from "./portrait.js";
import { WORDS } from "./script.js";
import { rich } from "./widgets.js";

let shown;

/** `line` is { mood, text }. A line that he is already saying is left alone. */
export function speak({ mood, text }, wearing) {
  const wanted = [mood, text, wearing].join();
  if (wanted === shown) return;
  shown = wanted;
  fill(byId("face"), portrait(mood, wearing));
  fill(byId("bubble"), make("span.unseen", {}, WORDS.frame.rivalSays, " "), rich(text));
}
