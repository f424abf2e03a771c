// Stepping through a recorded game.
import { cardTable } from "./card_table.js";

const game = JSON.parse(document.getElementById("game").textContent);
const last = game.frames.length - 1;
const byId = id => document.getElementById(id);
const most = game.frames[0].seats.reduce((sum, seat) => sum + seat.pile, 0);
let at = 0, timer = null;

const table = cardTable(game.names.map((name, seat) => ({ name, colour: game.colours[seat] })), game.slots);
byId("seats").append(table.element);

function addPath(points, stroke, width) {
  const path = document.createElementNS(byId("chart").namespaceURI, "path");
  path.setAttribute("d", points);
  path.setAttribute("stroke", stroke);
  path.setAttribute("stroke-width", width);
  return byId("chart").appendChild(path);
}

function show(flip) {
  at = Math.min(Math.max(flip, 0), last);
  const frame = game.frames[at];
  byId("headline").textContent = frame.text;
  byId("headline").className = frame.war ? "war" : "";
  byId("position").textContent = `Battle ${frame.battle}, flip ${at} of ${last}`;
  byId("slider").value = at;
  cursor.setAttribute("d", `M${at} 0V${most}`);
  table.show(frame.seats.map(seat => (
    { ...seat, up: seat.card && { text: seat.card, red: seat.red }, laid: Array(seat.laid).fill({}) }
  )));
  if (at === last && timer) togglePlay();
}

function nextWar() {
  const war = game.frames.findIndex((frame, flip) => flip > at && frame.war);
  show(war < 0 ? last : war);
}

function togglePlay() {
  if (!timer && at === last) show(0);
  timer = timer ? clearInterval(timer) : setInterval(() => show(at + 1), 350);
  byId("play").textContent = timer ? "Pause" : "Play";
}

byId("most").textContent = most;
byId("slider").max = last;
byId("chart").setAttribute("viewBox", `0 0 ${last} ${most}`);
addPath(game.frames.map((frame, flip) => frame.war ? `M${flip} ${most}v${-most / 14}` : "").join(""), "#ffd45e", 1);
game.names.forEach((_, seat) => addPath(
  "M" + game.frames.map((frame, flip) => `${flip} ${most - frame.seats[seat].pile}`).join("L"),
  game.colours[seat], 2));
const cursor = addPath("", "#fff", 1.5);

const moves = {
  ArrowLeft: () => show(at - 1), ArrowRight: () => show(at + 1), Home: () => show(0),
  End: () => show(last), w: nextWar, W: nextWar, " ": togglePlay,
};
addEventListener("keydown", event => {
  const pressesButton = event.key === " " && event.target.tagName === "BUTTON";
  if (!moves[event.key] || pressesButton || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  moves[event.key]();
});
byId("back").onclick = moves.ArrowLeft;
byId("forward").onclick = moves.ArrowRight;
byId("war").onclick = nextWar;
byId("play").onclick = togglePlay;
byId("slider").oninput = event => show(Number(event.target.value));
byId("chart").onclick = event => {
  const box = byId("chart").getBoundingClientRect();
  show(Math.round((event.clientX - box.left) / box.width * last));
};
show(0);
