// What the projector shows at each step, from the class's own data.
import { bars, intervals, scaleFor, tightScaleFor } from "../../output/web/charts.js";
import { countOf, make, number, paragraph, percent, sum } from "../../output/web/dom.js";
import { MARGIN, verdictOf } from "../lesson/intervals.js";
import { portrait } from "../lesson/portrait.js";
import { whichCount } from "./counting.js";

const PODIUM_PLACES = 3;
const PLACES_IN_A_RERUN = 5;
const PLACES_ON_THE_LEADERBOARD = 10;
// How many rows of a chart can be read from the back of a room.
const NAMED_IN_A_COLUMN = 16;
const UNNAMED_IN_A_COLUMN = 80;
const FEELINGS = ["No control", "A little", "Some", "A lot", "Total control"];
const answered = (students, name) => students.filter((student) => student.answers[name] != null);
const prompt = (text, mood = "smug") => make("div.prompt", {}, portrait(mood), paragraph(text));
const section = (title, chart) => make("section", {}, title && make("h2", {}, title), chart);
const columns = (...sections) => make("div.columns", {}, sections);
const withTenths = (row) => ({ ...row, text: percent(row.score, 1) });

const scoresIn = (students, round) =>
  students
    .filter((student) => student.scores[round])
    .map((student) => ({ ...student.scores[round], label: student.nickname, student }));

/** The students with a score in this round, best first. Tied students share a `place`. */
function ranked(students, round) {
  const rows = scoresIn(students, round).sort((one, other) => other.score - one.score);
  return rows.map((row) => ({
    ...row,
    place: 1 + rows.findIndex((other) => other.score === row.score),
  }));
}

const champions = (students) =>
  ranked(students, "first").filter((row) => row.place <= PODIUM_PLACES);

export function invitation({ qr, address, code }) {
  return make(
    "div.invitation",
    {},
    make("img", { src: qr, alt: "The QR code to join" }),
    make(
      "div",
      {},
      paragraph("Scan this, or go to"),
      make("p.address", {}, address),
      paragraph("and type the code"),
      make("p.code", {}, code),
    ),
  );
}

/** The newest come first. The last element says how many did not fit. */
function lobby(students, room) {
  const names = students.map((student) => make("bdi", {}, student.nickname)).reverse();
  return [invitation(room), make("div.names", {}, names, make("b"))];
}

function slots(students) {
  const games = answered(students, "game").map((student) => student.answers.game);
  const counts = [0, 1, 2, 3].map((slot) => sum(games.map((game) => game.slots[slot]))),
    most = Math.max(...counts, 1);
  return [
    bars(
      counts.map((count, slot) => ({
        label: `Card ${slot + 1}`,
        share: count / most,
        text: number(count),
      })),
    ),
    paragraph(`${countOf(sum(counts), "pick")} by ${countOf(games.length, "player")}.`),
  ];
}

function control(students) {
  const players = answered(students, "control").filter((student) => student.answers.game?.wars);
  const predictions = answered(students, "prediction").map((student) => student.answers.prediction);
  const dot = ({ id, answers: { game, control: felt } }) =>
    make("span.dot", {
      // The nudge sideways only keeps equal answers from hiding each other.
      style: `left: ${20 * felt - 16 + 12 * ((id * 0.618) % 1)}%; bottom: ${(100 * game.won) / game.wars}%`,
    });
  return [
    make(
      "div.scatter",
      {},
      make(
        "div.scale",
        {},
        ["all wars won", "half won", "none won"].map((text) => make("span", {}, text)),
      ),
      make("div.plot", {}, players.map(dot)),
      make(
        "div.feelings",
        {},
        FEELINGS.map((text) => make("span", {}, text)),
      ),
    ),
    paragraph(
      "A dot for each player. ",
      `${answered(students, "system").length} of ${students.length} have a system. `,
      predictions.length > 0 &&
        `${predictions.length} predicted, on average ${Math.round(sum(predictions) / predictions.length)} wins in 100.`,
    ),
  ];
}

function podium(students) {
  const winners = champions(students);
  if (!winners.length) return prompt("Waiting for systems…");
  const block = (place) => {
    const tied = winners.filter((row) => row.place === place);
    if (!tied.length) return null;
    const title = `${tied.length > 1 ? "joint " : ""}${["first", "second", "third"][place - 1]}`;
    return make(
      `div.place${place}`,
      {},
      tied.map((row) => make("bdi", {}, row.label)),
      make("div.block", {}, make("b", {}, percent(tied[0].score)), title),
    );
  };
  const played = scoresIn(students, "first").length;
  const playing = answered(students, "entry").length - played;
  return [
    make("div.podium", {}, [2, 1, 3].map(block)),
    paragraph(
      `${countOf(played, "system")} played 100 games${played > 1 ? " each" : ""} against Slick.`,
      playing > 0 && ` Still playing: ${playing}.`,
    ),
    whichCount(students),
  ];
}

function again(students) {
  if (!scoresIn(students, "second").length) return prompt("Waiting for systems…");
  const onPodium = new Set(champions(students).map((row) => row.student));
  const chart = (round) =>
    bars(
      ranked(students, round)
        .filter((row) => row.place <= PLACES_IN_A_RERUN || onPodium.has(row.student))
        .map(({ place, label, score, student }) => ({
          label: `${place}. ${onPodium.has(student) ? "★ " : ""}${label}`,
          share: score,
          text: percent(score),
          best: onPodium.has(student),
        })),
    );
  return [
    columns(section("The first 100 games", chart("first")), section("100 more", chart("second"))),
    paragraph("★ stood on the podium."),
    whichCount(students),
  ];
}

/** The rows as charts side by side, of about the same length. */
function sideBySide(rows, mostInAColumn, options) {
  const length = Math.ceil(rows.length / Math.ceil(rows.length / mostInAColumn));
  const charts = [];
  for (let first = 0; first < rows.length; first += length)
    charts.push(section(null, intervals(rows.slice(first, first + length), options)));
  return columns(charts);
}

function closing(students) {
  const rows = scoresIn(students, "long").map(withTenths);
  if (!rows.length) return prompt("Waiting for systems…");
  const settled = rows.filter((row) => verdictOf(row) === "no_edge").length;
  const options = { scale: scaleFor(rows), margin: MARGIN };
  const games = number(Math.min(...rows.map((row) => row.games)));
  return [
    rows.length <= 2 * NAMED_IN_A_COLUMN
      ? sideBySide(rows, NAMED_IN_A_COLUMN, options)
      : sideBySide(rows, UNNAMED_IN_A_COLUMN, { ...options, layout: "thin" }),
    paragraph(
      `A bar for each system, after ${games} games or more. `,
      `Inside the green band: ${settled} of ${rows.length}.`,
    ),
    whichCount(students, { showsLate: true }),
  ];
}

function picked(students) {
  const winners = champions(students).filter((row) => row.student.scores.long);
  if (!winners.length) return prompt("Waiting for systems…");
  const then = winners.map(({ label, score }) => ({ label, score, best: true }));
  const since = winners.map(({ label, student }) => withTenths({ ...student.scores.long, label }));
  const scale = scaleFor([...then, ...since], 0.1);
  const games = number(Math.min(...since.map((row) => row.games)));
  return [
    columns(
      section("On the podium: 100 games", intervals(then, { scale, layout: "stacked" })),
      section(`Since then: ${games} games`, intervals(since, { scale, layout: "stacked" })),
    ),
    whichCount(students),
  ];
}

function marks(students) {
  const guesses = answered(students, "mark"),
    right = guesses.filter((student) => student.answers.mark).length;
  return [
    bars(
      [
        ["Right", right],
        ["Wrong", guesses.length - right],
      ].map(([label, count]) => ({
        label,
        share: count / (guesses.length || 1),
        text: number(count),
      })),
    ),
    paragraph("Each player had a few wars with each deck. Guessing would be right half the time."),
  ];
}

function leaderboard(students) {
  const rows = ranked(students, "ordered").map(withTenths);
  if (!rows.length) return prompt("Waiting for systems…");
  const best = rows.filter((row) => row.place <= PLACES_ON_THE_LEADERBOARD);
  return [
    columns(
      section("The best", intervals(best, { scale: tightScaleFor(best) })),
      rows.length > best.length &&
        section(`All ${rows.length}`, intervals(rows, { layout: "thin" })),
    ),
    paragraph(
      `${number(rows[0].games)} games each. Where two bars overlap, the order may be luck.`,
    ),
  ];
}

/** Keyed by the server's step names. The class sees `label` on a button, so it has no spoilers. */
export const VIEWS = {
  lobby: { title: "War: can you find a system?", draw: lobby },
  slots: { label: "Open chapter 1", title: "Which card do we pick?", draw: slots },
  control: { label: "Open chapter 2", title: "Control felt, and wars won", draw: control },
  podium: { label: "Show the podium", title: "Our champions", draw: podium, admitsLate: true },
  again: { label: "Play again", title: "The same systems, again", draw: again, admitsLate: true },
  testing: {
    label: "Open chapter 3",
    title: "How good is your system?",
    draw: () => prompt("Test it on your phone."),
  },
  closing: { label: "Show the class", title: "More games, and more", draw: closing },
  picked: { label: "Open chapter 4", title: "What became of our champions?", draw: picked },
  marks: { label: "Open chapter 5", title: "Who found the real mark?", draw: marks },
  why: {
    label: "Open chapter 6",
    title: "Why?",
    draw: () => prompt("Four cards, four places. Is any place better than another?", "puzzled"),
  },
  ordered: { label: "Open chapter 7", title: "With the cards unmixed", draw: leaderboard },
  life: {
    label: "Open chapter 8",
    title: "Beyond cards",
    draw: () => prompt("Which choices in your own life are mixed?", "puzzled"),
  },
};
