// A double tap is one tap, since the first may have put something else under the finger.
import { DOUBLE_CLICK_MS } from "./dom.js";

const SAME_SPOT_PX = 20;

/** Only a button with `data-repeats` takes the second tap, and only if it took the first. */
export function ignoreSecondTaps() {
  let first;
  addEventListener(
    "click",
    (tap) => {
      if (tap.detail === 0 || tap.target.matches("[type=text]")) return; // A key, or typing.
      const isSecond =
        first &&
        tap.timeStamp - first.timeStamp < DOUBLE_CLICK_MS &&
        Math.hypot(tap.clientX - first.clientX, tap.clientY - first.clientY) < SAME_SPOT_PX;
      if (isSecond && !(tap.target === first.target && "repeats" in tap.target.dataset)) {
        tap.preventDefault();
        tap.stopImmediatePropagation();
      } else {
        first = tap;
      }
    },
    { capture: true },
  );
}
