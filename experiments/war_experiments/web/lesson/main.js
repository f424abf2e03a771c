// The students' page: one screen at a time, alone or in a room.
import { fill, make } from "../dom.js";
import { Link } from "./link.js";
import { openProgress } from "./progress.js";
import { run } from "./runner.js";
import { build, control, predict } from "./screens/build.js";
import { playMarks, testMarks } from "./screens/marks.js";
import { bestOfMany, stopAhead } from "./screens/noise.js";
import { play } from "./screens/play.js";
import { hundred, million } from "./screens/test.js";
import { ending, unmix, win } from "./screens/unmix.js";
import { join, rules } from "./screens/welcome.js";
import { why } from "./screens/why.js";

// A screen has a chapter, a title, `done(state)`, and `draw(page)`, which returns its elements.
const SCREENS = [rules, play, control, build, predict, hundred, million, bestOfMany, stopAhead, playMarks, testMarks, why, unmix, win, ending];
const byId = id => document.getElementById(id);
const room = document.body.dataset.room;
const { state, save } = openProgress(`war-lesson-${room}`);
const link = room ? new Link(state, save, () => (current() === shown ? showFooter() : turnTo(state.screen))) : null;
let shown, leaving = new AbortController();

const current = () => (link && !link.room.nickname ? join : SCREENS[state.screen]);

function draw() {
  leaving.abort();
  leaving = new AbortController();
  const signal = leaving.signal, keep = () => { save(); showFooter(); };
  const page = {
    state, link, signal, save: keep,
    answer(name, value) { link?.answer(name, value); keep(); },
    run(job, onLook) {
      for (const own of byId("screen").querySelectorAll("button")) own.disabled = true;
      return run(job, signal, onLook);
    },
    redraw() {
      draw();
      byId("screen").querySelector("[data-focus]")?.focus();
    },
    restart: link ? null : () => {
      for (const key of Object.keys(state)) if (key !== "format") delete state[key];
      turnTo(0);
    },
  };
  shown = current();
  fill(byId("screen"), make("h1", { tabindex: -1 }, shown.title), shown.draw(page));
  keep();
}

function showFooter() {
  const screen = current(), next = SCREENS[state.screen + 1], joining = screen === join;
  const closed = link && next && next.chapter > link.room.chapter, done = !joining && screen.done(state);
  byId("back").disabled = joining || state.screen === 0;
  byId("next").disabled = !done || closed;
  const status = link?.trouble || (done && closed ? "Wait for your teacher" : "");
  if (byId("status").textContent !== status) byId("status").textContent = status;
  byId("place").textContent = joining || !screen.chapter ? "" : `Chapter ${screen.chapter} of ${ending.chapter}`;
  byId("who").textContent = link?.room.nickname ?? "";
  byId("progress").style.width = `${100 * state.screen / (SCREENS.length - 1)}%`;
}

function turnTo(screen) {
  state.screen = screen;
  draw();
  byId("screen").scrollIntoView();
  byId("screen").firstChild.focus();
}

byId("back").onclick = () => turnTo(state.screen - 1);
byId("next").onclick = () => turnTo(state.screen + 1);
draw();
link?.sync();
