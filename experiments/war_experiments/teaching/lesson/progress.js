// All that a student has done, kept in the browser across reloads.
import { fromFormat1 } from "./format_1.js";
import { keyOf } from "./system.js";

const FORMAT = 2;

export class Progress {
  /** The `state` is always the same object. Without storage, it lasts until a reload. */
  constructor(key) {
    this.key = key;
    this.state = {};
    waitForTheBrowser();
    this.known = this.stored();
    this.isKept = true;
    const place = parsed(this.known);
    this.isOfALaterPage = place?.format > FORMAT;
    this.replace(place);
    for (const event of ["visibilitychange", "click", "keydown"])
      addEventListener(event, (used) => this.catchUp(used), { capture: true });
  }

  /** Load a stored place, or start afresh if given null. */
  replace(place) {
    for (const name of Object.keys(this.state)) delete this.state[name];
    const current = place?.format === 1 ? fromFormat1(place) : place;
    const fresh = { format: FORMAT, screen: "rules" };
    Object.assign(this.state, current?.format === FORMAT ? current : fresh);
  }

  save() {
    if (this.isBehind()) return;
    this.isKept = false;
    if (this.isOfALaterPage) return;
    try {
      const text = JSON.stringify(this.state);
      localStorage.setItem(this.key, text);
      this.known = text;
      this.isKept = true;
    } catch {
      /* The page says that nothing is kept. */
    }
  }

  /** Once another tab has gone further, this tab stops saving, and catches up when used. */
  isBehind() {
    return this.stored() !== this.known;
  }

  catchUp(event) {
    if (document.hidden || !this.isBehind()) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    location.reload();
  }

  stored() {
    try {
      return localStorage.getItem(this.key);
    } catch {
      return null;
    }
  }
}

/**
 * If a local file asks for storage before Chromium has registered the page, it silently gets an
 * empty storage that keeps nothing. Reading the cookies blocks until the page is registered.
 */
function waitForTheBrowser() {
  try {
    void document.cookie;
  } catch {
    /* A page that may not read cookies may still have storage. */
  }
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** The results of the student's current system. Results of earlier systems are kept but hidden. */
export function resultsOf(state) {
  state.results ??= {};
  return (state.results[keyOf(state.system)] ??= { hundreds: [] });
}

/** The attempt, { system, score, low, high, games }, that did best with unmixed cards. */
export function bestAttempt(state) {
  return [...(state.attempts ?? [])].sort((one, other) => other.score - one.score)[0];
}
