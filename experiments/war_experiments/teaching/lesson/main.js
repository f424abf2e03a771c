// The students' page: one screen at a time, alone or in a room.
import { byId, fill, make, say } from "../../output/web/dom.js";
import { ignoreSecondTaps } from "../../output/web/taps.js";
import { showChapters } from "./chapters.js";
import { Dock } from "./dock.js";
import { followGestures } from "./history.js";
import { Link } from "./link.js";
import { Progress } from "./progress.js";
import { speak } from "./rival.js";
import { run } from "./runner.js";
import { SCREENS } from "./screens/all.js";
import { join, startAgain, waitToReturn } from "./screens/entrance.js";
import { WORDS } from "./script.js";
import { standing } from "./standing.js";
import { rich } from "./widgets.js";

const LAST = SCREENS.length - 1;
const roomName = document.body.dataset.room;
const progress = new Progress(`war-lesson-${roomName}`);
const state = progress.state;
const link = roomName ? new Link(progress, showNews) : null;
const addHistoryEntry = followGestures(
  (step) => mayOpen(SCREENS[current() + step]) && turnBy(step),
);
const dock = new Dock(byId("dock"), revealFinding);
let shown;
let leaving = new AbortController();
let isAskingToStartAgain = false;

function numberOf(name) {
  const found = SCREENS.findIndex((screen) => screen.name === name);
  return Math.max(found, 0);
}

const current = () => numberOf(state.screen);
const reached = () => Math.max(numberOf(state.reached), current());
const isClosed = (screen) => Boolean(link) && screen?.chapter > link.room.chapter;

/** Any screen behind the student, and any that they have reached and the teacher has open. */
function mayOpen(screen) {
  const number = SCREENS.indexOf(screen);
  if (number < 0 || number > reached() || (link && !link.room.nickname)) return false;
  return number <= current() || !isClosed(screen);
}

function screenToShow() {
  if (isAskingToStartAgain) return startAgain;
  if (link && !link.room.nickname) return link.room.asking ? waitToReturn : join;
  return SCREENS[current()];
}

/** What a screen can use. `signal` aborts when the screen is left or redrawn. */
function pageFor(signal) {
  return {
    state,
    link,
    signal,
    save,
    speak: (line) => speak(line, shown.wearing?.(state)),
    conclude,
    answer(name, value) {
      link?.answer(name, value);
      save();
    },
    /** Disables the screen's controls until the next redraw. */
    run(job, onLook) {
      dock.isBusy = true;
      dock.refresh();
      byId("screen").setAttribute("aria-busy", "true");
      for (const control of byId("screen").querySelectorAll("button, input"))
        control.disabled = true;
      return run(job, signal, onLook);
    },
    /** The keyboard's focus stays on the control of the same name. */
    redraw() {
      const name = document.activeElement.getAttribute("aria-label");
      draw();
      const controls = [...byId("screen").querySelectorAll("input[aria-label]")];
      controls.find((control) => control.getAttribute("aria-label") === name)?.focus();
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

/** Show what the screen has found, or nothing. */
function conclude(text) {
  fill(byId("finding"), text ? make("p.finding", {}, rich(text)) : null);
}

/** Scroll towards the finding, but not so far that the picture above it is lost. */
function revealFinding() {
  if (!byId("finding").textContent) return;
  const main = document.querySelector("main");
  byId("finding").scrollIntoView({ block: "nearest" });
  const atTheFinding = main.scrollTop;
  byId("stage").scrollIntoView({ block: "start" });
  main.scrollTop = Math.min(main.scrollTop, atTheFinding);
}

function draw() {
  leaving.abort();
  leaving = new AbortController();
  shown = screenToShow();
  const page = pageFor(leaving.signal);
  conclude(null);
  const { line, stage, finding, below, actions = [] } = shown.draw(page);
  byId("screen").className = `screen-${shown.name}`;
  byId("screen").classList.toggle("has-more", Boolean(below));
  byId("screen").dataset.chapter = shown.chapter ?? 0;
  byId("screen").removeAttribute("aria-busy");
  byId("title").textContent = WORDS[shown.name].title;
  if (line) page.speak(line);
  if (finding) conclude(finding);
  fill(byId("stage"), stage);
  fill(byId("below"), below);
  dock.offer(actions);
  save();
}

function save() {
  progress.save();
  showFrame();
}

/** Why the student cannot go on yet, or "" if they can. */
function obstacle() {
  return shown.todo?.(state) || (isClosed(SCREENS[current() + 1]) ? WORDS.frame.wait : "");
}

/** All that surrounds the screen's own content. */
function showFrame() {
  const inLesson = SCREENS.includes(shown);
  const place = shown.chapter ? WORDS.chapters.place(shown.chapter, SCREENS[LAST].chapter) : "";
  byId("place").textContent = place;
  byId("menu").hidden = shown === startAgain || !(state.play || link?.room.nickname);
  byId("progress").style.width = `${(100 * current()) / LAST}%`;
  say(byId("trouble"), progress.isKept ? (link?.trouble ?? "") : WORDS.frame.notKept);
  fill(byId("standing"), shown.showsStanding && standing(state, link));
  dock.refresh();
  document.querySelector("footer").hidden = !inLesson && !dock.actions.length;
  byId("turning").hidden = !inLesson;
  if (!inLesson) return;
  byId("back").disabled = current() === 0;
  byId("next").hidden = current() === LAST;
  byId("next").disabled = Boolean(obstacle());
  byId("next").textContent = WORDS[shown.name].next ?? WORDS.frame.next;
  say(byId("status"), obstacle());
}

function showNews() {
  if (screenToShow() === shown) showFrame();
  else open();
}

/** Show the state's screen from its top. */
function open() {
  draw();
  document.querySelector("main").scrollTop = 0;
  byId("title").focus();
}

function turnTo(number) {
  if (number > current()) addHistoryEntry();
  turnBy(number - current());
}

function turnBy(steps) {
  const number = current() + steps;
  state.reached = SCREENS[Math.max(reached(), number)].name;
  state.screen = SCREENS[number].name;
  isAskingToStartAgain = false;
  open();
}

byId("back").textContent = WORDS.frame.back;
byId("back").onclick = () => turnBy(-1);
byId("next").onclick = () => {
  shown.confirm?.(pageFor(leaving.signal));
  turnTo(current() + 1);
};
byId("menu").setAttribute("aria-label", WORDS.chapters.title);
byId("menu").onclick = () =>
  showChapters({
    current: shown,
    reached: reached(),
    mayOpen,
    nickname: link?.room.nickname,
    turnTo,
    startAgain() {
      isAskingToStartAgain = true;
      open();
    },
  });
byId("blocked").remove();
byId("screen").hidden = false;
ignoreSecondTaps();
open();
link?.sync();
