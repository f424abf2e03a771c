// Outside the chapters: joining a room, coming back to it, and starting again.
import { fill, make, paragraph } from "../../../output/web/dom.js";
import { WORDS } from "../script.js";
import { actions, fan, quietButton } from "../widgets.js";

export const join = {
  name: "join",
  draw({ link, save }) {
    const words = WORDS.join;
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
          paragraph(words.wasItYou),
          actions(quietButton(words.letMeIn, () => send("askToReturn"))),
        ],
      );
      outcome.scrollIntoView({ block: "nearest" });
    }

    function onsubmit(event) {
      event.preventDefault();
      send("join");
    }

    return {
      line: words.line,
      stage: fan(),
      finding: words.reasons[room.reason],
      below: make(
        "form",
        { onsubmit },
        make("label.field", {}, words.code, code),
        make("label.field", {}, words.nickname, nickname),
        make("p.note", {}, words.note),
        actions(make("button", {}, words.join)),
        outcome,
      ),
    };
  },
};

export const waitToReturn = {
  name: "waitToReturn",
  draw({ link, carryOn }) {
    function giveUp() {
      link.stopAsking();
      carryOn();
    }
    return {
      line: WORDS.waitToReturn.line,
      stage: fan(),
      actions: [{ label: WORDS.waitToReturn.giveUp, quiet: true, act: giveUp }],
    };
  },
};

export const startAgain = {
  name: "startAgain",
  draw({ link, carryOn, erase }) {
    const words = WORDS.startAgain;
    return {
      line: words.line,
      stage: fan(),
      below: [
        paragraph(words.erases),
        link && paragraph(words.inARoom),
        link?.hasUnsentAnswers && make("p.refusal", {}, words.unsent),
      ],
      actions: [
        { label: words.keep, act: carryOn },
        { label: words.erase, quiet: true, act: erase },
      ],
    };
  },
};
