// Chapter 3 goes on: the interval narrows over a million games.
import { intervals, scaleAround50 } from "../../../output/web/charts.js";
import { fill, make, number, pause, wantsStillness } from "../../../output/web/dom.js";
import { badge } from "../builder.js";
import { MARGIN, verdictOf } from "../intervals.js";
import { resultsOf } from "../progress.js";
import { WORDS } from "../script.js";
import { captioned, savePython } from "../widgets.js";

const MILLION = 1_000_000;
const MILESTONES = [100, 1000, 10_000, 100_000, MILLION];
// The first 10,000 games would be over before the eye could follow them.
const SLOWED_GAMES = 10_000;
const SLOWED_LOOK_MS = 110;
const CLOSE_UP_REACH = 0.01;
const words = WORDS.million;

/** A bar for each milestone reached, and a live bar for the next. */
function funnel({ milestones, latest }) {
  const next = MILESTONES.find((games) => games > (latest?.games ?? 0));
  const rows = MILESTONES.map((games) => {
    const isClosing = games === next && latest && !MILESTONES.includes(latest.games);
    const look = isClosing ? latest : milestones.find((reached) => reached.games === games);
    return { ...look, label: number(look?.games ?? games), text: "" };
  });
  const chart = intervals(rows, { scale: scaleAround50(0.25) });
  return captioned(words.funnel, make("div.funnel", {}, chart));
}

/** Shown once the bar is too short to see in the funnel. The band comes with the verdict. */
function closeUp({ latest, stopped }) {
  if (!stopped && !(latest?.high - latest?.low < 2 * CLOSE_UP_REACH)) return null;
  const scale = scaleAround50(CLOSE_UP_REACH);
  const chart = intervals([latest], { scale, margin: stopped ? MARGIN : 0, layout: "thin" });
  // Rounded outwards, so that the figures leave the band exactly when the bar does.
  const ends = [Math.floor(1000 * latest.low) / 1000, Math.ceil(1000 * latest.high) / 1000];
  return captioned(words.closeUp(...ends), make("div.close-up", {}, chart));
}

/** The conclusion, which claims only what the games showed. */
function conclusion(look) {
  const verdict = { no_edge: words.fits, undecided: words.sticksOut }[verdictOf(look)];
  return `${words.score(look)} ${verdict ?? words.missesHalf}`;
}

export const million = {
  name: "million",
  chapter: 3,
  showsStanding: true,
  todo: (state) => !resultsOf(state).million?.stopped && words.todo,
  draw({ state, run, redraw, save, speak, conclude }) {
    const test = (resultsOf(state).million ??= { milestones: [], latest: null, stopped: false });
    const chart = make("div.parts", {}, funnel(test), closeUp(test));
    const isOver = test.latest?.games === MILLION;
    if (isOver) test.stopped = true;

    function stop() {
      test.stopped = true;
      redraw();
    }

    async function onLook(look) {
      test.latest = look;
      if (MILESTONES.includes(look.games)) {
        test.milestones.push(look);
        if (look.games > MILESTONES[0] && look.games < MILLION)
          speak((10 * look.games === MILLION ? words.lastStretch : words.milestone)(look));
      }
      save();
      fill(chart, funnel(test), closeUp(test));
      if (look.games <= SLOWED_GAMES && !wantsStillness()) await pause(SLOWED_LOOK_MS);
    }

    async function play() {
      test.stopped = false;
      speak(words.running);
      conclude(null);
      const job = { kind: "watchedDuel", player: state.system, milestones: MILESTONES };
      await run({ ...job, counts: test.latest?.counts }, onLook);
      stop();
    }

    const waiting = test.latest ? words.paused : words.line;
    return {
      line: test.stopped ? words.lines[verdictOf(test.latest)] : waiting,
      stage: [!test.stopped && badge(WORDS.system.yours, state.system), chart],
      finding: test.stopped && conclusion(test.latest),
      below: isOver && savePython(state.system, "choose"),
      actions: [
        { label: words.play, when: () => !isOver, act: play },
        {
          label: words.stop,
          quiet: true,
          stops: true,
          when: () => test.latest && !test.stopped,
          act: stop,
        },
      ],
    };
  },
};
