"""Learning curves, as a CSV table and a plot."""

from pathlib import Path
from typing import TypeAlias

from war_env.rules import describe_rules
from war_env.settings import Settings
from war_experiments.duels.results import DuelResult
from war_experiments.output import plots
from war_experiments.output.csv_file import write_csv

Curves: TypeAlias = dict[int, list[tuple[int, DuelResult]]]
"""For each seed, the steps trained and a duel at that point."""


def write_curves(curves: Curves, settings: Settings, picture: Path, table: Path) -> None:
    rows = [
        {"seed": seed, "steps": steps, **result.figures()}
        for seed, curve in curves.items()
        for steps, result in curve
    ]
    write_csv(table, rows)
    _plot(curves, settings).save(picture)


def _plot(curves: Curves, settings: Settings) -> plots.Plot:
    figure, (panel,) = plots.new_plot(7, 4.2)
    for index, (seed, curve) in enumerate(curves.items()):
        steps, colour = [steps for steps, _ in curve], plots.COLOURS[index % len(plots.COLOURS)]
        low, score, high = zip(*((r.low, r.score, r.high) for _, r in curve), strict=True)
        panel.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
        panel.plot(steps, score, color=colour, marker=".", label=f"seed {seed}")
    first = next(iter(curves.values()))[0][1]
    panel.axhline(first.fair, color=plots.GREY, linestyle="--", linewidth=1, label="fair")
    panel.set_ylim(max(min(first.fair - 0.1, panel.get_ylim()[0]), 0), 1.01)
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.locator_params(axis="x", nbins=6)
    plots.in_percent(panel.yaxis)
    plots.label(
        panel,
        f"PPO under {describe_rules(settings.rules)}, observing {settings.observation_level}",
        "steps of training",
        f"score against {plots.safe_label(first.opponent)}, with 95% interval",
    )
    panel.legend(frameon=False, ncols=2)
    return figure
