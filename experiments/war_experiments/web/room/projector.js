// The teacher's page, which is also what the projector shows.
import { button, countOf, download, fill, make } from "../dom.js";
import { VIEWS } from "./views.js";

const byId = id => document.getElementById(id);
let latest = "", room;

// The secret comes in the link, and leaves the address bar at once.
function takeSecret() {
  if (location.hash) sessionStorage.setItem("war-teacher", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}

async function call(method, path, content) {
  let trouble = "No connection to the server. If it has stopped, run the same command again.";
  try {
    const headers = { Authorization: `Bearer ${sessionStorage.getItem("war-teacher")}` };
    const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(content) });
    trouble = response.ok ? "" : (await response.json()).error;
    return response.ok ? await response.blob() : null;
  } catch {
    return null;
  } finally {
    if (byId("status").textContent !== trouble) byId("status").textContent = trouble;
  }
}

async function refresh() {
  const text = await (await call("GET", "class"))?.text();
  if (!text || text === latest) return;
  const before = room;
  room = JSON.parse(latest = text);
  const view = VIEWS[room.steps[room.step]], next = VIEWS[room.steps[room.step + 1]];
  byId("title").textContent = view.title;
  byId("code").textContent = `${room.address}  ·  ${room.code}`;
  byId("view").className = room.steps[room.step];
  fill(byId("view"), view.draw ? view.draw(room.students) : lobby());
  byId("back").disabled = room.step === 0;
  byId("next").disabled = !next;
  byId("next").textContent = next?.label ?? "The end";
  byId("people").textContent = countOf(room.students.length, "student");
  const names = own => JSON.stringify(own?.students.map(student => student.id));
  if (names(before) !== names(room)) fill(byId("roll"), room.students.map(rollEntry));
}

function lobby() {
  return [
    make("img", { src: room.qr, alt: "The QR code to join" }),
    make("div.invitation", {},
      make("p", {}, "Scan this, or go to"), make("p.address", {}, room.address),
      make("p", {}, "and type the code"), make("p.code", {}, room.code),
      make("div.names", {}, room.students.slice(-24).reverse().map(student => make("bdi", {}, student.nickname)))),
  ];
}

function rollEntry({ id, nickname }) {
  const remove = () => confirm(`Remove ${nickname}, and their answers?`) && call("DELETE", `students/${id}`).then(refresh);
  return make("li", {}, make("bdi", {}, nickname), button("Remove", remove, { class: "quiet", "aria-label": `Remove ${nickname}` }));
}

const goTo = change => () => room && call("PUT", "step", { step: room.step + change }).then(refresh);
byId("back").onclick = goTo(-1);
byId("next").onclick = goTo(1);
byId("people").onclick = () => byId("list").showModal();
byId("csv").onclick = async () => {
  const content = await call("GET", "class.csv");
  if (content) download("class.csv", content);
};
addEventListener("hashchange", takeSecret);
takeSecret();
(async function poll() {
  await refresh();
  setTimeout(poll, 1000);
})();
