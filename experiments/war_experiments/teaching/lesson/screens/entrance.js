// Outside the chapters: joining a room, coming back to it, and starting again.
import { button, fill, make, paragraph } from "../../../output/web/dom.js";
import { actions, fan, quietButton } from "../widgets.js";

export const join = {
  name: "join",
  title: "Join your class",
  draw({ link, save }) {
    const room = link.room;
    const field = (name, attributes) =>
      make("input", {
        type: "text",
        required: true,
        autocomplete: "off",
        spellcheck: "false",
        value: room[name],
        oninput(event) {
          room[name] = event.target.value;
          save();
        },
        ...attributes,
      });
    const code = field("code", { autocapitalize: "characters" });
    const nickname = field("typedNickname");
    const outcome = make("div", { role: "alert" });

    async function send(request) {
      const refusal = await link[request](code.value, nickname.value);
      fill(
        outcome,
        refusal && make("p.refusal", {}, refusal.error),
        refusal?.taken && [
          paragraph("Was it you, earlier in this class?"),
          actions(quietButton("Yes, let me back in", () => send("askToReturn"))),
        ],
      );
      outcome.scrollIntoView({ block: "nearest" });
    }

    function onsubmit(event) {
      event.preventDefault();
      send("join");
    }

    return {
      above: room.removed && paragraph("This device is out of the class. Its work is still here."),
      stage: fan(),
      below: make(
        "form",
        { onsubmit },
        make("label.field", {}, "The code on the screen", code),
        make("label.field", {}, "A nickname", nickname),
        make("p.note", {}, "The whole class will see your nickname. It need not be your name."),
        actions(make("button", {}, "Join")),
        outcome,
      ),
    };
  },
};

export const waitToReturn = {
  name: "waitToReturn",
  title: "Ask your teacher",
  draw({ link, redraw }) {
    function giveUp() {
      link.room.asking = false;
      redraw();
    }
    return {
      stage: fan(),
      below: [
        paragraph("Once your teacher lets you back in, you carry on where you left off."),
        actions(quietButton("Use another nickname", giveUp)),
      ],
    };
  },
};

export const startAgain = {
  name: "startAgain",
  title: "Start again?",
  draw: ({ link, carryOn, erase }) => ({
    stage: fan(),
    below: [
      paragraph("This erases the games, systems and answers on this device."),
      link && paragraph("The class keeps what you sent, and someone else can then join from here."),
      link?.hasUnsentAnswers && make("p.refusal", {}, "Some answers have not been sent yet."),
      actions(button("Keep my work", carryOn), quietButton("Erase it", erase)),
    ],
  }),
};
