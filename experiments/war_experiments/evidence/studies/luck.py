"""How the deal decides a game, how long games last, and how many never end."""

import contextlib
import itertools

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from war_env import Rules
from war_env.rules import CHOICES, MAX_CARDS, MAX_RANK, as_rules
from war_env.simulation import first_hands, simulate_in_parts
from war_env.support.checks import whole_number
from war_env.support.seeds import as_seed
from war_experiments.evidence.studies.study import PLOT_WIDTH, Rows, Study
from war_experiments.evidence.totals import summarize
from war_experiments.output import plots
from war_experiments.output.progress import Progress, no_progress, part_of

# Groups with fewer games stay in the data, but are too noisy to draw or to quote.
_MIN_GAMES = 100
_MAX_LENGTH = 100_000


def study_luck(
    rules: Rules | str = "choose",
    games: int = 1_000_000,
    seed: int | None = None,
    workers: int | None = None,
    *,
    progress: Progress = no_progress,
) -> Study:
    """Relate `player_0`'s hand to its wins, and count the games that never end.

    Args:
        rules: A `Rules`, or a preset's name.
        games: The games to play; a tenth as many follow for each pickup.
        seed: Makes the run repeatable; None draws a new one.
        workers: Threads to play on, by default one for each core.
        progress: Called now and then with the share of the work that is done.
    """
    rules, seed, games = as_rules(rules), as_seed(seed), whole_number("games", games, 1)
    by_aces, by_total, lengths = _count(rules, games, seed, workers, part_of(progress, 0, 2))
    data = {
        "aces": _win_rates("aces", by_aces),
        "total-rank": _win_rates("total_rank", by_total),
        "lengths": [{"battles": int(n), "games": int(lengths[n])} for n in np.flatnonzero(lengths)],
        "endless": _endless(rules, max(games // 10, 1), seed, workers, part_of(progress, 1, 2)),
    }
    top_cards = "aces" if rules.ranks == 13 else "cards of the top rank"
    figures = {
        "aces": _plot_aces(_large_groups(data["aces"]), top_cards),
        "total-rank": _plot_total(_large_groups(data["total-rank"])),
        "lengths": _plot_lengths(lengths),
        "endless": _plot_endless(data["endless"], rules),
    }
    return Study("luck", rules, seed, _findings(data, lengths, top_cards, rules), data, figures)


def _count(
    rules: Rules, games: int, seed: int, workers: int | None, progress: Progress
) -> tuple[NDArray[np.int64], ...]:
    """[value, (lost, won)] by aces and by total rank, and the games of each length."""
    by_aces = np.zeros((rules.suits + 1, 2), np.int64)
    by_total = np.zeros((MAX_CARDS * MAX_RANK, 2), np.int64)
    lengths, done = np.zeros(_MAX_LENGTH + 1, np.int64), 0
    with contextlib.closing(simulate_in_parts(rules, games, seed, workers, None)) as parts:
        for part in parts:
            aces, totals = first_hands(rules, seed, range(done, done + len(part)))
            won = (part.winner == 0).astype(np.int64)
            np.add.at(by_aces, (aces, won), 1)
            np.add.at(by_total, (totals, won), 1)
            np.add.at(lengths, np.minimum(part.battles, _MAX_LENGTH), 1)
            done += len(part)
            progress(done / games)
    return by_aces, by_total, lengths


def _share(count: int, games: int) -> dict[str, float]:
    """A proportion with its exact (Clopper-Pearson) 95% interval."""
    low, high = binomtest(count, games).proportion_ci()
    return {"games": games, "share": count / games, "low": float(low), "high": float(high)}


def _win_rates(name: str, counts: NDArray[np.int64]) -> Rows:
    return [
        {name: value, **_share(won, lost + won)}
        for value, (lost, won) in enumerate(counts.tolist())
        if lost + won
    ]


def _endless(rules: Rules, games: int, seed: int, workers: int | None, progress: Progress) -> Rows:
    cells = list(itertools.product(dict.fromkeys([rules.war_flip, "last"]), CHOICES["pickup"]))
    rows = []
    for index, (war_flip, pickup) in enumerate(cells):
        variant = as_rules(rules, war_flip=war_flip, pickup=pickup)
        summary = summarize(
            variant, games, seed, workers, None, part_of(progress, index, len(cells))
        )
        rows.append({"war_flip": war_flip, "pickup": pickup, **_share(summary.unfinished, games)})
    return rows


def _large_groups(rows: Rows) -> Rows:
    return [row for row in rows if row["games"] >= _MIN_GAMES] or rows


def _quantile(lengths: NDArray[np.int64], share: float) -> int:
    return int(np.searchsorted(np.cumsum(lengths), share * lengths.sum()))


def _findings(
    data: dict[str, Rows], lengths: NDArray[np.int64], top: str, rules: Rules
) -> list[str]:
    aces, totals = _large_groups(data["aces"]), _large_groups(data["total-rank"])
    worst = max(data["endless"], key=lambda row: row["share"])
    given = next(row for row in data["endless"] if row["pickup"] == rules.pickup)
    return [
        f"Dealt {aces[0]['aces']} {top}, a player wins {aces[0]['share']:.0%} of games; "
        f"dealt {aces[-1]['aces']}, {aces[-1]['share']:.0%}.",
        f"With ranks that add up to {totals[0]['total_rank']} it is {totals[0]['share']:.0%}, and "
        f"with {totals[-1]['total_rank']}, {totals[-1]['share']:.0%}.",
        f"Half the games are over within {_quantile(lengths, 0.5):,} battles, and one in a hundred "
        f"takes more than {_quantile(lengths, 0.99):,}.",
        f"After {rules.max_battles:,} battles, {given['share']:.1%} of games are still going under "
        f"these rules. The most is {worst['share']:.1%}, with pickup={worst['pickup']} and "
        f"war_flip={worst['war_flip']}.",
    ]


def _plot_aces(rows: Rows, top_cards: str) -> plots.Plot:
    figure, (panel,) = plots.new_plot(PLOT_WIDTH, 2.9)
    bars = panel.bar(
        [str(row["aces"]) for row in rows], [row["share"] for row in rows], color=plots.BLUE
    )
    panel.bar_label(bars, fmt="{:.0%}")
    panel.set_ylim(0, 1)
    plots.in_percent(panel.yaxis)
    plots.label(panel, "Wins by the highest cards dealt", f"{top_cards} in the hand", "games won")
    return figure


def _plot_total(rows: Rows) -> plots.Plot:
    figure, (panel,) = plots.new_plot(PLOT_WIDTH, 2.9)
    total, low, share, high = (
        [row[key] for row in rows] for key in ("total_rank", "low", "share", "high")
    )
    panel.fill_between(total, low, high, color=plots.BLUE, alpha=0.2, linewidth=0)
    panel.plot(total, share, color=plots.BLUE)
    panel.set_ylim(0, 1)
    plots.in_percent(panel.yaxis)
    plots.label(
        panel,
        "Wins by the hand's strength",
        "sum of the hand's ranks",
        "games won, with 95% interval",
    )
    return figure


def _plot_lengths(lengths: NDArray[np.int64]) -> plots.Plot:
    figure, (panel,) = plots.new_plot(PLOT_WIDTH, 2.9)
    end, median = _quantile(lengths, 0.995) + 1, _quantile(lengths, 0.5)
    width = max(2 * round(end / 120), 1)  # Even, since some rules only allow every other length.
    edges = range(0, end + width, width)
    shares = np.add.reduceat(np.append(lengths, 0)[: edges[-1]], edges[:-1]) / lengths.sum()
    panel.stairs(shares, edges, fill=True, color=plots.BLUE)
    panel.axvline(median, color=plots.ORANGE, label=f"half are over within\n{median:,} battles")
    panel.legend(frameon=False)
    plots.in_percent(panel.yaxis)
    plots.label(panel, "How long a game lasts", f"battles, in steps of {width}", "share of games")
    return figure


def _plot_endless(rows: Rows, rules: Rules) -> plots.Plot:
    figure, (panel,) = plots.new_plot(PLOT_WIDTH, 3.8)
    flips = list(dict.fromkeys(row["war_flip"] for row in rows))
    places = np.arange(len(CHOICES["pickup"]))
    for index, war_flip in enumerate(flips):
        shares = [row["share"] for row in rows if row["war_flip"] == war_flip]
        at = places + 0.4 * index - 0.2 * (len(flips) - 1)
        bars = panel.barh(
            at, shares, 0.38, color=plots.COLOURS[index], label=f"war_flip={war_flip}"
        )
        panel.bar_label(
            bars, [f"{share:.2%}" if share else "none" for share in shares], padding=3, fontsize=9
        )
    panel.set_yticks(places, CHOICES["pickup"])
    panel.invert_yaxis()
    panel.set_xlim(0, max(1.35 * max(row["share"] for row in rows), 0.01))
    figure.legend(frameon=False, ncols=2, loc="outside lower center")
    plots.in_percent(panel.xaxis)
    plots.label(
        panel, "Games that do not end", f"still going after {rules.max_battles:,} battles", "pickup"
    )
    return figure
