// The teacher's page, which is also what the projector shows.
import { byId, countOf, download, fill, onSinglePress, pause, say } from "../../output/web/dom.js";
import { ignoreSecondTaps } from "../../output/web/taps.js";
import { countsInWords, lateSystems } from "./counting.js";
import { addressChoices, studentLists } from "./dialogs.js";
import { call, takeSecret } from "./requests.js";
import { VIEWS, invitation } from "./views.js";

const POLL_MS = 1000;
const FEW_STUDENTS = 6;
const SMALLEST_SIZE = 0.6;
const drawnFrom = new Map();
let room;
let latestRequest = 0;
let latestAnswered = 0;

async function refresh() {
  const request = ++latestRequest;
  const { content, error, isRefused } = await call("GET", "class");
  if (isRefused && room) location.reload(); // Another class has begun, so this one must not show.
  const news = content && JSON.parse(await content.text());
  if (request < latestAnswered) return; // A stale reply would show an outdated class.
  latestAnswered = request;
  const diskWarning =
    news?.disk_error &&
    `The class cannot be saved (${news.disk_error}). Free some disk space. Phones keep their answers until then.`;
  say(byId("status"), error ?? diskWarning);
  if (!news) return;
  room = news;
  show();
}

async function act(method, path, content) {
  const { error } = await call(method, path, content);
  if (error) say(byId("status"), error);
  else await refresh();
}

/** Fill an element unless `data` is as before, so that no button is replaced under the pointer. */
function update(id, data, draw) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(id) === text) return false;
  drawnFrom.set(id, text);
  fill(byId(id), draw());
  return true;
}

function offer(id, text) {
  byId(id).hidden = !text;
  byId(id).textContent = text || "";
}

function show() {
  const { step, students, returning, address, addresses, chapter } = room;
  const name = room.steps[step];
  const next = VIEWS[room.steps[step + 1]];
  byId("title").textContent = VIEWS[name].title;
  byId("code").textContent = `${address}  ·  ${room.code}`;
  byId("view").className = `step-${name}`;
  byId("view").classList.toggle("few", students.length <= FEW_STUDENTS);
  if (update("view", [name, students, address], () => VIEWS[name].draw(students, room))) fitView();
  update("invitation", address, () => invitation(room));
  update("choices", [address, addresses], () => addressChoices(room, chooseAddress));
  for (const student of students) {
    const note = byId(`counts-${student.id}`);
    if (note) say(note, countsInWords(student));
  }

  byId("back").disabled = step === 0;
  byId("next").disabled = !next;
  byId("next").textContent = next?.label ?? "The end";
  byId("people").textContent = countOf(students.length, "student");
  const late = VIEWS[name].admitsLate ? lateSystems(students) : 0;
  const firstLater = room.chapters[step] + 1;
  const later =
    chapter > firstLater ? `chapters ${firstLater} to ${chapter}` : `chapter ${chapter}`;
  offer("returning", returning.length && `${returning.length} asking to come back`);
  offer("late", late && `Add ${countOf(late, "late system")}`);
  offer("close-chapters", chapter >= firstLater && `Close ${later}`);
}

/** Leave out the lobby's oldest names, or else make the text smaller, until nothing is cut off. */
function fitView() {
  const view = byId("view");
  const overflows = (element) => element.scrollHeight > element.clientHeight + 1;
  view.style.removeProperty("font-size");
  const names = view.querySelector(".names");
  if (names) {
    const more = names.lastChild;
    for (let left = 1; overflows(names) && more.previousSibling; left++) {
      more.previousSibling.remove();
      more.textContent = `and ${left} more`;
    }
    return;
  }
  for (let size = 0.95; overflows(view) && size >= SMALLEST_SIZE; size -= 0.05)
    view.style.fontSize = `${size}rem`;
}

/** The lists change only at the teacher's own click, so that no name moves under the pointer. */
function showLists() {
  if (!room) return;
  const actAndShow = async (...request) => {
    await act(...request);
    if (byId("roll").open) showLists();
  };
  fill(byId("lists"), studentLists(room, actAndShow));
  if (!byId("roll").open) byId("roll").showModal();
  byId("lists").focus();
}

async function chooseAddress(address) {
  const { error } = await call("PUT", "address", { address });
  byId("refusal").textContent = error ?? "";
  await refresh();
}

const goBy = (steps) => () => room && act("PUT", "step", { step: room.step + steps });
onSinglePress(byId("back"), goBy(-1));
onSinglePress(byId("next"), goBy(1));
onSinglePress(byId("late"), () => act("POST", "late-systems"));
onSinglePress(byId("close-chapters"), () => act("DELETE", "later-chapters"));
byId("people").onclick = byId("returning").onclick = showLists;
byId("invite").onclick = () => byId("addresses").showModal();
byId("typed").onsubmit = (event) => {
  event.preventDefault();
  chooseAddress(byId("typed-address").value);
};
byId("csv").onclick = async () => {
  const { content } = await call("GET", "class.csv");
  if (content) download(`class-${room.code}.csv`, content);
};
// A warning or one more button takes room from the view, as a smaller window does.
new ResizeObserver(() => {
  drawnFrom.delete("view");
  if (room) show();
}).observe(byId("view"), { box: "border-box" });
addEventListener("hashchange", () => location.reload()); // A new link may be another class's.
ignoreSecondTaps();
takeSecret();
(async function poll() {
  while (true) {
    await refresh();
    await pause(POLL_MS);
  }
})();
