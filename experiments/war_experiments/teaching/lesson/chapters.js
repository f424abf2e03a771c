// The list of chapters, which leads to any screen that the student has reached.
import { button, byId, fill, make } from "../../output/web/dom.js";
import { SCREENS } from "./screens/all.js";
import { WORDS } from "./script.js";

const words = WORDS.chapters;

/** Later screens are not named, since their titles would give the story away. */
export function showChapters({ current, reached, mayOpen, nickname, turnTo, startAgain }) {
  const dialog = byId("chapters");
  const closeAnd = (act) => () => {
    dialog.close();
    act?.();
  };
  const screens = SCREENS.slice(0, reached + 1);
  const link = (screen) =>
    button(
      WORDS[screen.name].title,
      closeAnd(() => turnTo(SCREENS.indexOf(screen))),
      {
        class: screen !== current && "quiet",
        "aria-current": screen === current && "page",
        disabled: !mayOpen(screen),
      },
    );
  const begun = words.names.slice(0, SCREENS[reached].chapter + 1);
  const toCome = words.names.length - begun.length;
  fill(
    dialog,
    make(
      "div.top",
      {},
      make("h2", {}, words.title),
      make("bdi", {}, nickname),
      button(words.close, closeAnd(), { class: "quiet" }),
    ),
    begun.map((name, chapter) => [
      make("h3", {}, words.heading(chapter, name)),
      make("div.links", {}, screens.filter((screen) => screen.chapter === chapter).map(link)),
    ]),
    toCome > 0 && make("p.note", {}, words.toCome(toCome)),
    button(words.startAgain, closeAnd(startAgain), { id: "restart" }),
  );
  dialog.setAttribute("aria-label", words.title);
  dialog.showModal();
  dialog.querySelector("[aria-current]")?.focus();
}
