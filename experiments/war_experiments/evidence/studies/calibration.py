"""The coverage of the intervals, and the power of duels of each size.

Deals are independent, so one long match cut into pieces is many small duels. Each piece goes
through the same tally and interval as a real duel.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from war_agents import make_agent
from war_env import Rules
from war_env.match import play_deals
from war_env.rules import as_rules
from war_env.support.checks import whole_number
from war_env.support.machine import fits_in_memory, worker_count
from war_env.support.seeds import as_seed, derive
from war_env.support.threads import Heartbeat, map_on_threads
from war_experiments.defaults import DEFAULT_MARGIN
from war_experiments.duels.chunks import compile_now, cut
from war_experiments.evidence.studies.study import PLOT_WIDTH, Rows, Study
from war_experiments.output import plots
from war_experiments.output.progress import Progress, no_progress
from war_experiments.stats.intervals import fixed_interval, sequential_interval
from war_experiments.stats.tally import Tally
from war_experiments.stats.verdicts import ALPHA, verdict_of

Points = NDArray[np.uint8]
Interval = Callable[[Tally], tuple[float, float]]

_SIZES = (20, 200, 1000)
_PEEK_RATES = (0.0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_POWER_SIZES = (100, 1000, 10_000)
# The edge that this peek rate plants serves as the margin: the hardest case for the verdict
# `no_edge`. The edge is large, so that small duels can reach a verdict.
_MARGIN_PEEK_RATE = 0.1
_TITLES = {"equal": "Equal strategies", "peek": "A large edge", "margin": "An edge at the margin"}


def study_calibration(
    rules: Rules | str = "choose",
    duels: int = 10_000,
    seed: int | None = None,
    workers: int | None = None,
    *,
    progress: Progress = no_progress,
) -> Study:
    """Count how often an interval holds the true score, and how small an edge a duel finds.

    Args:
        rules: A `Rules`, or a preset's name.
        duels: The small duels of each kind.
        seed: Makes the run repeatable; None draws a new one.
        workers: Threads to play on, by default one for each core.
        progress: Called now and then with the share of the work that is done.
    """
    rules, seed, duels = as_rules(rules), as_seed(seed), whole_number("duels", duels, 1)
    players, workers = rules.players, worker_count(workers)
    longest = math.ceil(_SIZES[-1] / players)
    fits_in_memory("duels", duels, 24 * longest)
    stages = iter(np.linspace(0, 1, 6 + len(_PEEK_RATES) + 1)[1:])

    def play(agent: str, deals: int, peek_rate: float = 1.0) -> Points:
        def work(part: range, heartbeat: Heartbeat) -> Points:
            sides = make_agent(agent), make_agent("random")
            match_seed = derive(seed, agent, str(peek_rate))
            return play_deals(*sides, rules, match_seed, part, peek_rate, heartbeat)[0]

        compile_now()
        points = np.concatenate(list(map_on_threads(work, cut(0, deals, False), workers)))
        progress(next(stages))
        return points

    equal = play("random", duels * longest)
    coverage = list(_coverage("equal", equal.reshape(duels, longest), 1 / players, players))
    progress(next(stages))
    for agent, rate in (("peek", 1.0), ("margin", _MARGIN_PEEK_RATE)):
        # The mean over all duels serves as the true score: it is far more precise than one duel.
        points = play("peek", duels * longest, rate)
        coverage += _coverage(
            agent, points.reshape(duels, longest), _tally(points, players).mean, players
        )
        progress(next(stages))
    whole = _tally(equal, players)
    width = np.ptp(fixed_interval(whole)) / max(np.ptp(_normal_interval(whole)), 1e-12)

    deals = max(duels // 100, 1) * math.ceil(_POWER_SIZES[-1] / players)
    power = [
        row for rate in _PEEK_RATES for row in _power(play("peek", deals, rate), rate, players)
    ]
    findings = _findings(coverage, power, duels, float(width), whole.deals * players)
    figures = {"coverage": _plot_coverage(coverage), "power": _plot_power(power)}
    return Study(
        "calibration", rules, seed, findings, {"coverage": coverage, "power": power}, figures
    )


def _tally(points: Points, players: int) -> Tally:
    return Tally.of(players, range(len(points)), points, 0)


def _normal_interval(tally: Tally) -> tuple[float, float]:
    """The textbook interval, for comparison."""
    half = NormalDist().inv_cdf(1 - ALPHA / 2) * math.sqrt(tally.variance / max(tally.deals - 1, 1))
    return tally.mean - half, tally.mean + half


def _coverage(agent: str, duels: Points, truth: float, players: int) -> Iterator[dict[str, object]]:
    """A sequential run counts as covering only if its interval holds the truth at every look."""
    fair = 1 / players
    margin = max(abs(truth - fair), DEFAULT_MARGIN) if agent == "margin" else DEFAULT_MARGIN
    looks = [part.stop for part in cut(0, duels.shape[1], sequential=True)]
    runs: list[tuple[str, list[int], Interval]] = [
        *(("fixed", [math.ceil(games / players)], fixed_interval) for games in _SIZES),
        ("sequential", looks, partial(sequential_interval, margin=margin)),
    ]
    for run, stops, interval in runs:
        cache: dict[bytes, tuple[bool, bool, bool]] = {}  # Many small duels have the same tally.
        covered = np.ones((len(duels), len(stops), 3), np.bool_)
        for index, points in enumerate(duels):
            for look, stop in enumerate(stops):
                tally = _tally(points[:stop], players)
                counts = tally.counts.sum(axis=0) if run == "sequential" else tally.counts[:12]
                if (key := counts.tobytes()) not in cache:
                    low, high = interval(tally)
                    normal_low, normal_high = _normal_interval(tally)
                    no_edge = verdict_of(low, high, fair, margin) == "no_edge"
                    cache[key] = (
                        low <= truth <= high,
                        normal_low <= truth <= normal_high,
                        not no_edge,
                    )
                covered[index, look] = cache[key]
        ours, normal, never_no_edge = covered.all(axis=1).mean(axis=0).tolist()
        yield {
            "agent": agent,
            "run": run,
            "games": stops[-1] * players,
            "duels": len(duels),
            "truth": truth,
            "covered": ours,
            "called_different": 1 - ours if agent == "equal" else None,
            "normal_covered": normal,
            "margin": margin,
            "called_no_edge": 1 - never_no_edge if abs(truth - fair) >= margin else None,
        }


def _power(points: Points, peek_rate: float, players: int) -> Iterator[dict[str, object]]:
    edge = _tally(points, players).mean - 1 / players
    for games in _POWER_SIZES:
        deals = math.ceil(games / players)
        duels = points[: len(points) // deals * deals].reshape(-1, deals)[:1000]
        found = sum(fixed_interval(_tally(duel, players))[0] > 1 / players for duel in duels)
        yield {
            "peek_rate": peek_rate,
            "edge": edge,
            "games": deals * players,
            "duels": len(duels),
            "found": found / len(duels),
        }


def _findings(coverage: Rows, power: Rows, duels: int, width: float, games: int) -> list[str]:
    def error_rates(error: str) -> str:
        fixed, sequential = (
            max(row[error] or 0 for row in coverage if row["run"] == run)
            for run in ("fixed", "sequential")
        )
        return (
            f"in at most {fixed:.2%} of duels of fixed length, and {sequential:.2%} of duels "
            "with repeated looks"
        )

    findings = [
        f"Over {duels:,} duels of each kind, the 95% intervals held the true score at least "
        f"{min(row['covered'] for row in coverage):.1%} of the time. The textbook interval did so "
        f"as seldom as {min(row['normal_covered'] for row in coverage):.1%}.",
        f"Equal strategies were called different {error_rates('called_different')}.",
        f"The price is width: at {games:,} games, {width:.2f} times the textbook interval's.",
    ]
    if coverage[-1]["called_no_edge"] is not None:  # Some rules allow no edge to be planted.
        findings.insert(
            2, f"An edge right at the margin was called no edge {error_rates('called_no_edge')}."
        )
    for size in sorted({row["games"] for row in power}):
        if found := [row for row in power if row["games"] == size and row["found"] >= 0.8]:
            findings.append(
                f"The smallest planted edge that {size:,} games found 80% of the time was "
                f"{100 * found[0]['edge']:.1f} points, from a peek in "
                f"{100 * found[0]['peek_rate']:g}% of the wars."
            )
    return findings


def _plot_coverage(rows: Rows) -> plots.Plot:
    figure, panels = plots.new_plot(PLOT_WIDTH, 7.2, rows=len(_TITLES))
    for panel, (agent, title) in zip(panels, _TITLES.items(), strict=True):
        agent_rows = [row for row in rows if row["agent"] == agent]
        places = np.arange(len(agent_rows))
        for shift, key, name, colour, ink in (
            (-0.22, "covered", "ours", plots.BLUE, "white"),
            (0.22, "normal_covered", "textbook", plots.AMBER, "black"),
        ):
            shares = [row[key] for row in agent_rows]
            panel.barh(places + shift, shares, 0.42, color=colour, label=name)
            for place, share in zip(places + shift, shares, strict=True):
                panel.text(0.02, place, f"{share:.1%}", color=ink, fontsize=9, va="center_baseline")
        panel.axvline(1 - ALPHA, color="black", linestyle="--", linewidth=1, label="promised")
        names = [
            f"{row['games']:,} games" if row["run"] == "fixed" else "repeated\nlooks"
            for row in agent_rows
        ]
        panel.set_yticks(places, names)
        panel.set_xlim(0, 1)
        panel.invert_yaxis()
        plots.in_percent(panel.xaxis)
        plots.label(panel, title)
    panels[-1].set_xlabel("intervals that held the true score")
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, frameon=False, ncols=3, loc="outside upper center")
    return figure


def _plot_power(rows: Rows) -> plots.Plot:
    figure, (panel,) = plots.new_plot(PLOT_WIDTH, 3.7)
    for size, colour in zip(sorted({row["games"] for row in rows}), plots.COLOURS, strict=False):
        edges = [100 * row["edge"] for row in rows if row["games"] == size]
        found = [row["found"] for row in rows if row["games"] == size]
        panel.plot(edges, found, "o-", color=colour, label=f"{size:,} games")
    panel.set_ylim(-0.03, 1.03)
    figure.legend(frameon=False, ncols=2, loc="outside upper center")
    plots.in_percent(panel.yaxis)
    plots.label(
        panel, "Finding a planted edge", "the planted edge, in points", "duels that found it"
    )
    return figure
