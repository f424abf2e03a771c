// The students' page: one screen at a time, alone or in a room.
import { byId, fill, make, onSinglePress, say } from "../../output/web/dom.js";
import { ScreenHistory } from "./history.js";
import { Link } from "./link.js";
import { Progress } from "./progress.js";
import { run } from "./runner.js";
import { SCREENS } from "./screens/all.js";
import { join, startAgain, waitToReturn } from "./screens/entrance.js";

const NOT_KEPT = "This page cannot save your work here, so do not reload it.";
const CHAPTERS = SCREENS[SCREENS.length - 1].chapter;
const roomName = document.body.dataset.room;
const progress = new Progress(`war-lesson-${roomName}`);
const state = progress.state;
const link = roomName ? new Link(progress, showNews) : null;
const screenHistory = new ScreenHistory(followHistory);
let shown;
let leaving = new AbortController();
let isAskingToStartAgain = false;

function screenNumber() {
  const found = SCREENS.findIndex((screen) => screen.name === state.screen);
  return Math.max(found, 0);
}

function screenToShow() {
  if (isAskingToStartAgain) return startAgain;
  if (link && !link.room.nickname) return link.room.asking ? waitToReturn : join;
  return SCREENS[screenNumber()];
}

/** What a screen can use. `signal` aborts when the screen is left or redrawn. */
function pageFor(signal) {
  return {
    state,
    link,
    signal,
    save,
    answer(name, value) {
      link?.answer(name, value);
      save();
    },
    /** Disables the screen's controls until the next redraw, except those that stop the run. */
    run(job, onLook) {
      byId("screen").setAttribute("aria-busy", "true");
      for (const control of byId("screen").querySelectorAll("button, input"))
        control.disabled = !control.classList.contains("stop");
      return run(job, signal, onLook);
    },
    redraw() {
      draw();
      byId("screen").querySelector("[data-focus]")?.focus();
      const conclusion = byId("screen").querySelector(".finding")?.parentElement;
      conclusion?.scrollIntoView({ block: "nearest" });
    },
    carryOn() {
      isAskingToStartAgain = false;
      open();
    },
    erase() {
      const code = link?.room.code;
      progress.replace(null);
      if (link) link.room.code = code;
      isAskingToStartAgain = false;
      open();
    },
  };
}

function draw() {
  leaving.abort();
  leaving = new AbortController();
  shown = screenToShow();
  const { above, stage, below } = shown.draw(pageFor(leaving.signal));
  byId("screen").className = `screen-${shown.name}`;
  byId("screen").removeAttribute("aria-busy");
  fill(
    byId("screen"),
    make("div.above", {}, make("h1", { tabindex: -1 }, shown.title), above),
    make("div.stage.felt", {}, stage),
    make("div.below", {}, below),
  );
  save();
}

function save() {
  progress.save();
  showFrame();
}

/** Why the student cannot go on yet, or "" if they can. */
function obstacle() {
  const next = SCREENS[screenNumber() + 1];
  const isClosed = link && next?.chapter > link.room.chapter;
  return shown.todo?.(state) || (isClosed ? "Wait for your teacher" : "");
}

/** The header and the footer. */
function showFrame() {
  const inLesson = SCREENS.includes(shown);
  const number = screenNumber();
  byId("place").textContent = shown.chapter ? `Chapter ${shown.chapter} of ${CHAPTERS}` : "War";
  byId("who").textContent = link?.room.nickname ?? "";
  byId("restart").hidden = shown === startAgain || !(state.play || link?.room.nickname);
  byId("progress").style.width = `${(100 * number) / (SCREENS.length - 1)}%`;
  say(byId("trouble"), progress.isKept ? (link?.trouble ?? "") : NOT_KEPT);
  document.querySelector("footer").hidden = !inLesson;
  if (!inLesson) return;
  byId("back").disabled = number === 0;
  byId("next").hidden = number === SCREENS.length - 1;
  byId("next").disabled = Boolean(obstacle());
  byId("next").textContent = shown.nextLabel?.(state) ?? "Next";
  say(byId("status"), obstacle());
}

function showNews() {
  if (screenToShow() === shown) showFrame();
  else open();
}

/** Show the state's screen from its top. */
function open() {
  screenHistory.startAt(screenNumber());
  draw();
  document.querySelector("main").scrollTop = 0;
  byId("screen").querySelector("h1").focus({ preventScroll: true });
}

function turnTo(number) {
  state.screen = SCREENS[number].name;
  isAskingToStartAgain = false;
  open();
}

/** Going forward must skip no task, and must not confirm a choice. */
function followHistory(target) {
  const number = screenNumber();
  const mayGoOn = SCREENS.includes(shown) && !obstacle() && !shown.confirm;
  if (target < number || (target === number + 1 && mayGoOn)) turnTo(target);
  else if (target !== number) history.go(number - target);
}

onSinglePress(byId("back"), () => screenHistory.goBack(screenNumber()));
onSinglePress(byId("next"), () => {
  shown.confirm?.(pageFor(leaving.signal));
  const next = screenNumber() + 1;
  screenHistory.add(next);
  turnTo(next);
});
byId("restart").onclick = () => {
  isAskingToStartAgain = true;
  open();
};
open();
link?.sync();
