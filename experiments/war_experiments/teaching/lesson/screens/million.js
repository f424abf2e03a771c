// Chapter 3 goes on: the interval narrows over a million games.
import { intervals, scaleAround50 } from "../../../output/web/charts.js";
import {
  button,
  fill,
  make,
  number,
  paragraph,
  pause,
  percent,
  wantsStillness,
} from "../../../output/web/dom.js";
import { badge } from "../builder.js";
import { MARGIN, verdictOf } from "../intervals.js";
import { resultsOf } from "../progress.js";
import {
  actions,
  captioned,
  finding,
  mainButton,
  quietButton,
  savePython,
  term,
} from "../widgets.js";

const MILLION = 1_000_000;
const MILESTONES = [100, 1000, 10_000, 100_000, MILLION];
// The first 10,000 games would be over before the eye could follow them.
const SLOWED_GAMES = 10_000;
const SLOWED_LOOK_MS = 110;

/** A bar for each milestone reached, a live bar for the next, and a close-up of the latest. */
function picture({ milestones, latest }) {
  const next = MILESTONES.find((games) => games > (latest?.games ?? 0));
  const rows = MILESTONES.map((games) => {
    const isClosing = games === next && latest && !MILESTONES.includes(latest.games);
    const look = isClosing ? latest : milestones.find((reached) => reached.games === games);
    return { ...look, label: number(look?.games ?? games), text: "" };
  });
  const funnel = intervals(rows, { scale: scaleAround50(0.25) });
  const closeUp = intervals([latest ?? {}], {
    scale: scaleAround50(0.01),
    margin: MARGIN,
    layout: "thin",
  });
  const reach = latest
    ? `: ${percent(latest.low, 1)} to ${percent(latest.high, 1)}`
    : ", around 50%";
  return [
    captioned("Games played, and their bar", make("div.funnel", {}, funnel)),
    captioned(`Close up${reach}`, make("div.close-up", {}, closeUp)),
  ];
}

/** The conclusion, which claims only what the games showed. */
function conclusion(look) {
  const score = `It won ${percent(look.score, 1)} of ${number(look.games)} games`;
  const missed = `${score}, and its bar misses 50%. Luck does that in at most 1 test in 20.`;
  const verdict = {
    no_edge: `${score}, and its whole bar fits in the green band. It is as good as guessing.`,
    undecided: `${score}, but its bar still sticks out of the green band. We cannot tell yet.`,
    better: missed,
    worse: missed,
  }[verdictOf(look)];
  return [
    finding(verdict),
    paragraph(
      "Winning over 50% in the long run is an ",
      term("edge"),
      ". The band is our ",
      term("margin"),
      ": inside it, an edge is under 1 extra win in 200 games, too small to matter.",
    ),
  ];
}

export const million = {
  name: "million",
  chapter: 3,
  title: "A million games",
  todo: (state) => !resultsOf(state).million?.stopped && "Play the games",
  draw({ state, run, redraw, save }) {
    const test = (resultsOf(state).million ??= { milestones: [], latest: null, stopped: false });
    const chart = make("div.parts", {}, picture(test));
    const below = make("div");

    function stop() {
      test.stopped = Boolean(test.latest);
      redraw();
    }

    async function onLook(look) {
      test.latest = look;
      if (MILESTONES.includes(look.games)) test.milestones.push(look);
      save();
      fill(chart, picture(test));
      if (look.games <= SLOWED_GAMES && !wantsStillness()) await pause(SLOWED_LOOK_MS);
    }

    async function play() {
      test.stopped = false;
      const stopButton = button("Stop here", stop, { class: "quiet stop" });
      fill(below, actions(stopButton));
      stopButton.focus({ preventScroll: true });
      const job = { kind: "watchedDuel", player: state.system, milestones: MILESTONES };
      await run({ ...job, counts: test.latest?.counts }, onLook);
      stop();
    }

    if (test.stopped) {
      const rest =
        test.latest.games < MILLION
          ? actions(quietButton("Keep going", play))
          : savePython(state.system, "choose");
      fill(below, conclusion(test.latest), rest);
    } else if (test.latest) {
      fill(below, actions(mainButton("Keep going", play), quietButton("Stop here", stop)));
    } else {
      fill(below, actions(mainButton("Play a million games", play)));
    }
    return {
      above: !test.latest && paragraph("Those bars were long. Watch what more games do to them."),
      stage: [badge("Your system", state.system), chart],
      below,
    };
  },
};
