// A screen's buttons. Each keeps its place and its meaning for as long as the screen is shown.
import { button, fill } from "../../output/web/dom.js";

export class Dock {
  actions = [];
  isBusy = false;

  /** `onDone` is called when an action has finished. */
  constructor(element, onDone) {
    Object.assign(this, { element, onDone });
  }

  /**
   * An action is { label, act, when, quiet, repeats, stops }. It is offered while `when()` is true.
   * One that `repeats` takes quick taps. During a run, only one that `stops` the run is offered.
   */
  offer(actions) {
    const labels = (list) => list.map((action) => action.label).join("\n");
    if (labels(actions) !== labels(this.actions)) {
      const buttons = actions.map(({ label, quiet, repeats }, index) =>
        button(label, () => this.press(index), {
          class: quiet && "quiet",
          "data-repeats": repeats,
        }),
      );
      fill(this.element, buttons);
    }
    Object.assign(this, { actions, isBusy: false });
  }

  isOffered({ when = () => true, stops = false }) {
    return (stops || !this.isBusy) && Boolean(when());
  }

  /** Not `disabled`, which would drop the keyboard's focus. */
  refresh() {
    this.actions.forEach((action, index) =>
      this.element.children[index].setAttribute("aria-disabled", String(!this.isOffered(action))),
    );
  }

  async press(index) {
    if (!this.isOffered(this.actions[index])) return;
    await this.actions[index].act();
    this.onDone();
  }
}
