// An entry in the browser's history for each screen so far, so that the back gesture goes back one.
import { newSeed } from "./chance.js";

export class ScreenHistory {
  /** `onMove` gets the number of the screen that the browser went back or forward to. */
  constructor(onMove) {
    this.onMove = onMove;
    this.works = true;
    this.series = history.state?.series;
    addEventListener("popstate", ({ state: entry }) => {
      if (!entry) return;
      if (entry.series === this.series) onMove(entry.screen);
      else history.back(); // The entry is from before the student started again.
    });
  }

  /** Begin a series of entries that ends at this screen, unless the current series does. */
  startAt(screen) {
    if (history.state?.screen === screen) return;
    this.series = newSeed();
    this.write("replaceState", 0);
    for (let next = 1; next <= screen; next++) this.add(next);
  }

  add(screen) {
    this.write("pushState", screen);
  }

  goBack(fromScreen) {
    if (this.works) history.back();
    else this.onMove(fromScreen - 1);
  }

  write(method, screen) {
    try {
      history[method]({ series: this.series, screen }, "");
    } catch {
      this.works = false; // Some iframes forbid changes to the history.
    }
  }
}
