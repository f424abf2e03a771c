// All that a student has done, kept in the browser across reloads.
import { fromFormat1 } from "./format_1.js";
import { fromFormat2 } from "./format_2.js";
import { keyOf, systemOf } from "./system.js";

const FORMAT = 3;
const MIGRATIONS = { 1: fromFormat1, 2: fromFormat2 };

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
    let current = place;
    while (MIGRATIONS[current?.format]) current = MIGRATIONS[current.format](current);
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

/** The prediction and results of the student's current system. Other systems keep their own. */
export function resultsOf(state) {
  state.results ??= {};
  return (state.results[keyOf(state.system)] ??= { hundreds: [] });
}

/**
 * The { system, results } of the current system if its results pass the test, or else of an earlier
 * one. A student may change their system, and then jump ahead to a screen that needs its results.
 */
export function systemWith(state, test) {
  if (test(resultsOf(state))) return { system: state.system, results: resultsOf(state) };
  const [key, results] = Object.entries(state.results).find(([, earlier]) => test(earlier));
  return { system: systemOf(key), results };
}

/** The attempt, { system, score, low, high, games }, that did best with unmixed cards. */
export function bestAttempt(state) {
  return [...(state.attempts ?? [])].sort((one, other) => other.score - one.score)[0];
}
