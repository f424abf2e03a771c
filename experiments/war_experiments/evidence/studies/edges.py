"""Which rules allow an edge: each baseline's score under each `war_flip` and `pickup`."""

import itertools
import warnings

import numpy as np

from war_agents import honest_baselines
from war_env import Rules
from war_env.rules import CHOICES, as_rules
from war_env.support.seeds import as_seed, derive
from war_experiments.defaults import DEFAULT_MARGIN
from war_experiments.duels.plan import Plan
from war_experiments.evidence.baseline_table import against_random
from war_experiments.evidence.studies.study import PLOT_WIDTH, Rows, Study
from war_experiments.output import plots
from war_experiments.output.progress import Progress, no_progress, part_of


def study_edges(
    rules: Rules | str = "choose",
    games: int = 100_000,
    seed: int | None = None,
    workers: int | None = None,
    *,
    progress: Progress = no_progress,
) -> Study:
    """Score each baseline against `random`, under each `war_flip` and `pickup`.

    Args:
        rules: A `Rules`, or a preset's name.
        games: The games for each combination of baseline, `war_flip` and `pickup`.
        seed: Makes the run repeatable; None draws a new one.
        workers: Threads to play on, by default one for each core.
        progress: Called now and then with the share of the work that is done.
    """
    rules, seed = as_rules(rules), as_seed(seed)
    agents = [*honest_baselines(rules), "peek"]
    cells = list(itertools.product(CHOICES["war_flip"], CHOICES["pickup"], agents))
    rows = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*were unfinished")  # The findings say so.
        for index, (war_flip, pickup, agent) in enumerate(cells):
            variant = as_rules(rules, war_flip=war_flip, pickup=pickup)
            plan = Plan.make(
                variant, games, derive(seed, index), DEFAULT_MARGIN, comparisons=len(cells)
            )
            result = against_random(agent, plan, workers, part_of(progress, index, len(cells)))
            rows.append(
                {"war_flip": war_flip, "pickup": pickup, "agent": agent, **result.figures()}
            )
    fair = 1 / rules.players
    plot = _plot(rows, agents, fair)
    return Study("edges", rules, seed, _findings(rows, fair), {"scores": rows}, {"scores": plot})


def _findings(rows: Rows, fair: float) -> list[str]:
    findings = []
    for war_flip in CHOICES["war_flip"]:
        honest = [row for row in rows if row["war_flip"] == war_flip and row["agent"] != "peek"]
        edges = [row for row in honest if not row["low"] <= fair <= row["high"]]
        if edges:
            best = max(edges, key=lambda row: abs(row["score"] - fair))
            findings.append(
                f"With war_flip={war_flip}, {len(edges)} of {len(honest)} honest scores clearly "
                f"differ from fair. The farthest is {best['agent']}'s {best['score']:.1%} with "
                f"pickup={best['pickup']}."
            )
        else:
            bound = max(max(fair - row["low"], row["high"] - fair) for row in honest)
            findings.append(
                f"With war_flip={war_flip}, none of {len(honest)} honest scores shows an edge, and "
                f"{rows[0]['games']:,} games a duel rule out any beyond ±{100 * bound:.1f} points."
            )
    counter = {
        row["pickup"]: row["score"]
        for row in rows
        if (row["war_flip"], row["agent"]) == ("in_order", "counter")
    }
    findings.append(
        f"With war_flip=in_order, the card counter scores {counter['winner_first']:.0%} with "
        f"pickup=winner_first, and {counter['shuffled']:.0%} with pickup=shuffled."
    )
    stalled = [row for row in rows if row["unfinished"] > 0.01 * row["games"]]
    if stalled:
        pickups = " or ".join(dict.fromkeys(row["pickup"] for row in stalled))
        findings.append(
            f"In {len(stalled)} duels, all with pickup={pickups}, over 1% of the games were "
            "unfinished. Those score as draws, which can hide an edge."
        )
    return findings


def _plot(rows: Rows, agents: list[str], fair: float) -> plots.Plot:
    flips, pickups = CHOICES["war_flip"], CHOICES["pickup"]
    cells = np.array([(row["score"], row["low"], row["high"]) for row in rows])
    titles = ("cards are mixed", "cards keep their order", "nobody chooses")
    height = len(flips) * (1.2 + 0.21 * len(agents))
    figure, panels = plots.new_plot(PLOT_WIDTH, height, rows=len(flips))
    blocks = cells.reshape(len(flips), len(pickups), len(agents), 3).swapaxes(1, 2)
    for panel, block, war_flip, title in zip(panels, blocks, flips, titles, strict=True):
        plots.score_map(panel, block, fair, agents, pickups)
        plots.label(panel, f"{war_flip}: {title}")
    figure.supxlabel(
        "Rows: strategies (peek cheats). Columns: pickups.\n"
        f"Score in %; {100 * fair:.3g} is fair, and bold is clearly not.",
        fontsize=10,
    )
    return figure
