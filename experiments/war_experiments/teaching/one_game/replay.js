// Stepping through a recorded game.
import { cardTable } from "../../output/web/card_table.js";
import { byId, sum } from "../../output/web/dom.js";

const game = JSON.parse(byId("game").textContent),
  frames = game.frames,
  last = frames.length - 1;
const most = sum(frames[0].seats.map((seat) => seat.pile));
const table = cardTable(
  game.names.map((name, seat) => ({ name, colour: game.colours[seat] })),
  game.slots,
);
let at = 0,
  timer = null;

function addPath(points, stroke, width) {
  const path = document.createElementNS(byId("chart").namespaceURI, "path");
  path.setAttribute("d", points);
  path.setAttribute("stroke", stroke);
  path.setAttribute("stroke-width", width);
  return byId("chart").appendChild(path);
}

function show(flip) {
  at = Math.min(Math.max(flip, 0), last);
  const frame = frames[at];
  byId("headline").textContent = frame.text;
  byId("headline").className = frame.war || at === last ? "war" : "";
  byId("position").textContent = `Battle ${frame.battle}, flip ${at} of ${last}`;
  byId("count").textContent = frame.count;
  byId("note").textContent = frame.note;
  byId("slider").value = at;
  curtain.setAttribute("d", `M${at} -1H${2 * last}V${most + 1}H${at}Z`);
  byId("last-war").setAttribute("aria-disabled", nearestWar(-1) === at);
  byId("war").setAttribute("aria-disabled", nearestWar(1) === at);
  table.show(frame.seats);
}

function setPlaying(playing) {
  clearTimeout(timer);
  const slow = frames[at].note || frames[at].seats.some((seat) => seat.laid.length);
  timer =
    playing && at < last
      ? setTimeout(
          () => {
            show(at + 1);
            setPlaying(true);
          },
          slow ? 1100 : 350,
        )
      : null;
  byId("play").textContent = timer ? "Pause" : "Play";
}

function togglePlay() {
  if (!timer && at === last) show(0);
  setPlaying(!timer);
}

function stepTo(flip) {
  setPlaying(false);
  show(flip);
}

/** The next (1) or previous (-1) flip with a war, or the current flip if there is none. */
function nearestWar(direction) {
  let flip = at + direction;
  while (frames[flip] && !frames[flip].war) flip += direction;
  return frames[flip] ? flip : at;
}

byId("seats").append(table.element);
byId("slider").max = last;
byId("chart").setAttribute("viewBox", `0 0 ${last} ${most}`);
addPath(
  frames.map((frame, flip) => (frame.war ? `M${flip} ${most}v${-most / 14}` : "")).join(""),
  "#ffd45e",
  1,
);
game.names.forEach((_, seat) =>
  addPath(
    "M" + frames.map((frame, flip) => `${flip} ${most - frame.seats[seat].pile}`).join("L"),
    game.colours[seat],
    2,
  ),
);
const curtain = addPath("", "none", 0); // Hides the rest of the game.
curtain.style.fill = "#0d3524";

const moves = {
  arrowleft: () => stepTo(at - 1),
  arrowright: () => stepTo(at + 1),
  home: () => stepTo(0),
  end: () => stepTo(last),
  q: () => stepTo(nearestWar(-1)),
  w: () => stepTo(nearestWar(1)),
  " ": togglePlay,
};
addEventListener("keydown", (event) => {
  const move = moves[event.key.toLowerCase()];
  if (!move || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  move();
});
// Otherwise Space would also press the button that has the focus.
addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
for (const [id, key] of Object.entries({
  "last-war": "q",
  back: "arrowleft",
  play: " ",
  forward: "arrowright",
  war: "w",
}))
  byId(id).onclick = moves[key];
byId("slider").oninput = (event) => stepTo(Number(event.target.value));
byId("chart").onclick = (event) => {
  const box = byId("chart").getBoundingClientRect();
  stepTo(Math.round(((event.clientX - box.left) / box.width) * last));
};
show(0);
