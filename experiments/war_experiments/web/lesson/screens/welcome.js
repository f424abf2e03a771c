// The rules, and in a room the way in.
import { make, paragraph, strong } from "../../dom.js";

export const rules = {
  chapter: 0,
  title: "War: can you find a system?",
  done: () => true,
  draw: () => [
    make("div.fan", { "aria-hidden": "true" }, [1, 2, 3, 4].map(label => make("span", {}, String(label)))),
    paragraph("You and the computer each have half a deck. You both turn up a card, and the higher one takes both. Aces are high."),
    paragraph("A tie means ", strong("war"), ". You each lay four cards face down, and flip ",
      strong("one that you pick"), ". The higher one takes everything."),
    paragraph("Win all the cards to win the game."),
  ],
};

export const join = {
  title: "Join your class",
  draw({ link }) {
    const plain = { required: true, autocomplete: "off", spellcheck: "false" };
    const code = make("input", { ...plain, maxlength: 12, autocapitalize: "characters", value: location.hash.slice(1) });
    const nickname = make("input", { ...plain, maxlength: 20 }), refusal = make("p.refusal", { role: "alert" });
    async function onsubmit(event) {
      event.preventDefault();
      refusal.textContent = await link.join(code.value, nickname.value) ?? "";
    }
    return make("form", { onsubmit },
      make("label.field", {}, "The code on the screen", code),
      make("label.field", {}, "A nickname", nickname),
      make("p.note", {}, "The whole class will see your nickname. It need not be your name."),
      make("button", {}, "Join"), refusal);
  },
};
