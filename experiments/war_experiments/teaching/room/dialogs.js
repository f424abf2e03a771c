// What the teacher's two dialogs hold: the students, and the addresses.
import { button, make } from "../../output/web/dom.js";
import { countsInWords } from "./counting.js";

/** `act(method, path)` sends a request, and refreshes the class. */
export function studentLists({ students, returning, removed }, act) {
  const named = (text, label, onclick, kind = "quiet") =>
    button(text, onclick, { class: kind, "aria-label": label });
  const list = (people, buttonsFor) =>
    make(
      "ul",
      {},
      people.map((student) =>
        make(
          "li",
          {},
          make(
            "span",
            {},
            make("bdi", {}, student.nickname),
            student.answers &&
              make("small", { id: `counts-${student.id}` }, countsInWords(student)),
          ),
          buttonsFor(student),
        ),
      ),
    );
  const letIn = ({ id }) => act("PUT", `students/${id}`);
  const letInButton = (student) =>
    named("Let in", `Let in ${student.nickname}`, () => letIn(student), "");
  const refuseButton = ({ id, nickname }) =>
    named("Refuse", `Refuse ${nickname}`, () => act("DELETE", `return/${id}`));
  const removeButton = ({ id, nickname }) =>
    named("Remove", `Remove ${nickname}`, () => act("DELETE", `students/${id}`));
  async function letAllIn() {
    for (const student of returning) await letIn(student);
  }
  return [
    returning.length > 0 && [
      make("h2", {}, "Asking to come back"),
      make("p", {}, "Whoever you let in takes over that student's work, so check who is asking."),
      returning.length > 1 && named("Let all in", "Let all in", letAllIn, ""),
      list(returning, (student) => [letInButton(student), refuseButton(student)]),
    ],
    make("h2", {}, "In the class"),
    list(students, removeButton),
    // Collapsed, since the class can see this dialog and a removed nickname may be offensive.
    removed.length > 0 &&
      make("details", {}, make("summary", {}, "Removed students"), list(removed, letInButton)),
  ];
}

export function addressChoices({ address, addresses }, choose) {
  return Object.entries(addresses).map(([url, network]) => {
    const shown = url.replace("http://", "");
    return button(network ? `${shown} (${network})` : shown, () => choose(url), {
      class: shown === address ? "" : "quiet",
      "aria-pressed": String(shown === address),
    });
  });
}
