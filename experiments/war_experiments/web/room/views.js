// What the projector shows at each step, from the class's own data.
import { bars, intervals, reachFor } from "../charts.js";
import { countOf, make, number, paragraph, percent } from "../dom.js";
import { MARGIN, verdictOf } from "../lesson/intervals.js";

const TOP = 10, MOST_NAMED = 14;
const FEELINGS = ["None", "A little", "Some", "A lot", "Total"];
const sum = values => values.reduce((total, value) => total + value, 0);
const answered = (students, name) => students.filter(student => student.answers[name] != null);
const waiting = text => make("p.waiting", {}, text);

/** Those with a score in this round, from the best down. */
function ranked(students, round) {
  return students.filter(student => student.scores[round])
    .map(student => ({ ...student.scores[round], label: student.nickname, student }))
    .sort((one, other) => other.score - one.score);
}

function slots(students) {
  const games = answered(students, "game").map(student => student.answers.game);
  const counts = [0, 1, 2, 3].map(slot => sum(games.map(game => game.slots[slot]))), most = Math.max(...counts, 1);
  return [
    bars(counts.map((count, slot) => ({ label: `Card ${slot + 1}`, share: count / most, text: number(count) }))),
    paragraph(`${countOf(sum(counts), "pick")} by ${countOf(games.length, "player")}.`),
  ];
}

function control(students) {
  const players = answered(students, "control").filter(student => student.answers.game?.wars);
  const predictions = answered(students, "prediction").map(student => student.answers.prediction);
  const dot = ({ id, answers: { game, control: felt } }) => make("span.dot", {
    // The nudge sideways only keeps equal answers from hiding each other.
    style: `left: ${20 * felt - 16 + 12 * (id * 0.618 % 1)}%; bottom: ${100 * game.won / game.wars}%`,
  });
  return [
    make("div.scatter", {},
      make("div.scale", {}, ["all wars won", "half", "none"].map(text => make("span", {}, text))),
      make("div.plot", {}, players.map(dot)),
      make("div.feelings", {}, FEELINGS.map(text => make("span", {}, text)))),
    paragraph(`Each dot is a player, by the control they felt. ${countOf(answered(students, "system").length, "system")} so far`,
      predictions.length ? `, predicted to win ${percent(sum(predictions) / predictions.length / 100)} on average.` : "."),
  ];
}

function podium(students) {
  const rows = ranked(students, "first");
  if (!rows.length) return waiting("Waiting for systems…");
  return [
    make("div.podium", {}, [1, 0, 2].map(place => rows[place] && make(`div.place${place + 1}`, {},
      make("bdi", {}, rows[place].label), make("div.block", {}, make("b", {}, percent(rows[place].score)),
        `number ${1 + rows.filter(row => row.score > rows[place].score).length}`)))),
    paragraph(`${countOf(rows.length, "system")} played 100 games each against the computer.`),
  ];
}

function again(students) {
  const first = ranked(students, "first"), second = ranked(students, "second");
  if (!second.length) return waiting("Waiting for systems…");
  const champions = first.slice(0, 3).map(row => row.student);
  const column = (title, rows) => make("section", {}, make("h2", {}, title), bars(rows
    .map(row => ({ ...row, place: 1 + rows.filter(other => other.score > row.score).length, best: champions.includes(row.student) }))
    .filter((row, place) => place < TOP - 3 || row.best)
    .map(row => ({ label: `${row.place}. ${row.best ? "★ " : ""}${row.label}`, share: row.score, text: percent(row.score), best: row.best }))));
  return [make("div.columns", {}, column("The first 100 games", first), column("100 more", second)), paragraph("★ stood on the podium.")];
}

function closing(students) {
  const rows = students.filter(student => student.scores.long).map(student => ({ ...student.scores.long, label: student.nickname }));
  if (!rows.length) return waiting("Waiting for systems…");
  const settled = rows.filter(row => verdictOf(row) === "no_edge").length;
  return [
    intervals(rows.length > MOST_NAMED ? rows.map(row => ({ ...row, label: null })) : rows, { reach: reachFor(rows), margin: MARGIN, digits: 1 }),
    paragraph(`Each line is a system's 95% interval, after ${number(Math.min(...rows.map(row => row.games)))} games or more. `,
      `${settled} of ${rows.length} fit in the shaded margin.`),
  ];
}

function picked(students) {
  const rows = ranked(students, "first").slice(0, 3).filter(row => row.student.scores.long);
  if (!rows.length) return waiting("Waiting for systems…");
  return [
    intervals(rows.flatMap(({ label, score, student: { scores: { long } } }) => [
      { label, score, best: true }, { ...long, label: `${number(long.games)} games`, digits: 1 },
    ]), { reach: 0.25 }),
    paragraph("◆ is the score that won a place on our podium. ● is the same system on fresh games."),
  ];
}

function marks(students) {
  const guesses = answered(students, "mark"), right = guesses.filter(student => student.answers.mark).length;
  return [
    bars([["Right", right], ["Wrong", guesses.length - right]].map(([label, count]) => ({ label, share: count / (guesses.length || 1), text: number(count) }))),
    paragraph("Each player had six wars with each deck. Guessing would be right half the time."),
  ];
}

function leaderboard(students) {
  const rows = ranked(students, "ordered");
  if (!rows.length) return waiting("Waiting for systems…");
  return [
    make("div.columns", {},
      make("section", {}, make("h2", {}, "The best"), intervals(rows.slice(0, TOP), { digits: 1 })),
      rows.length > TOP && make("section", {}, make("h2", {}, `All ${rows.length}`), intervals(rows.map(row => ({ ...row, label: null }))))),
    paragraph(`${number(rows[0].games)} games each. Where two lines overlap, the order may be luck.`),
  ];
}

/** By the server's names for the steps. `label` is on the teacher's button, so it gives nothing away. */
export const VIEWS = {
  lobby: { title: "War: can you find a system?" },
  slots: { label: "Open chapter 1", title: "Which card do we pick?", draw: slots },
  control: { label: "Open chapter 2", title: "Control felt, and wars won", draw: control },
  podium: { label: "Show the podium", title: "Our champions", draw: podium },
  again: { label: "Play again", title: "The same systems, again", draw: again },
  testing: { label: "Open chapter 3", title: "How good is your system?", draw: () => waiting("Test it on your phone.") },
  closing: { label: "Show the class", title: "More games, and more", draw: closing },
  picked: { label: "Open chapter 4", title: "What became of our champions?", draw: picked },
  marks: { label: "Open chapter 5", title: "Who found the real mark?", draw: marks },
  why: { label: "Open chapter 6", title: "Why?", draw: () => waiting("Four cards can lie in 24 ways. In how many of them do you pick the best?") },
  ordered: { label: "Open chapter 7", title: "With the cards unmixed", draw: leaderboard },
};
