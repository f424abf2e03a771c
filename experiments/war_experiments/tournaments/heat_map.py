"""The plot of a tournament's scores."""

import contextlib
import warnings

import numpy as np
from matplotlib import font_manager

from war_env.rules import describe_rules
from war_experiments.output import plots
from war_experiments.output.names import printable
from war_experiments.tournaments.finding import finding
from war_experiments.tournaments.results import Tournament

_MAX_LABELLED = 16
_LEAST_WIDTH = 8  # In inches, without the names.


def plot_tournament(played: Tournament) -> plots.Plot:
    """A heat map of the scores. Against one opponent, a second panel shows the intervals.

    The plot may be shown in public, so it leaves out agents with no score.
    """
    standings = [row for row in played.standings if row.rank]
    if not standings:
        figure, (panel,) = plots.new_plot(4, 1)
        panel.set_axis_off()
        figure.suptitle(finding(played))
        return figure
    agents = [standing.agent for standing in standings]
    opponents = agents if played.against is None else [played.against]
    table, fair = played.table(), 1 / played.rules.players
    cells = np.array([[table.get((a, b), (np.nan,) * 3) for b in opponents] for a in agents])

    if played.against is None:
        side = min(2.8 + 0.55 * len(agents), 18)
        figure, (panel,) = plots.new_plot(max(side, _LEAST_WIDTH), side)
    else:
        figure, (panel, intervals) = plots.new_plot(_LEAST_WIDTH, 2 + 0.28 * len(agents), columns=2)
        panel.get_gridspec().set_width_ratios([1, 5])  # type: ignore[union-attr]
        plots.interval_rows(intervals, cells[:, 0], fair)
        plots.label(intervals, "", "score, with intervals that hold together; dashed: fair")

    shown = played.shown_as()
    names = [printable(shown[agent]) for agent in agents]
    marks = [" (peeks)" if standing.peeks else "" for standing in standings]
    labels, fonts = _labels_and_fonts(names)
    labels = [label + mark for label, mark in zip(labels, marks, strict=True)]
    plots.score_map(
        panel,
        cells,
        fair,
        labels,
        labels if played.against is None else [plots.whole_label(played.against)],
        labelled=len(opponents) <= _MAX_LABELLED,
    )
    figure.suptitle(finding(played), fontweight="bold", wrap=True)
    figure.supxlabel(
        f"Score of each row's agent under the rules “{describe_rules(played.rules)}”\n"
        "bold: surely not fair; blank: not played",
        fontsize=10,
        wrap=True,
    )
    rows, columns = panel.get_yticklabels(), panel.get_xticklabels()
    for label in (*rows, *columns):
        label.set_fontfamily(fonts)
    # The figure grows by the room that whole names take. The columns' names slant to the left.
    width = max(label.get_window_extent().width for label in (*rows, *columns))
    height = max(label.get_window_extent().height for label in columns)
    figure.set_size_inches(*(figure.get_size_inches() + np.array([width, height]) / figure.dpi))
    return figure


def _labels_and_fonts(names: list[str]) -> tuple[list[str], list[str]]:
    """The labels, and the fonts to draw them. A name that no font can draw becomes "row N"."""
    usual = font_manager.findfont(font_manager.FontProperties())
    missing, fonts = set("".join(names)), []
    for file in (usual, *sorted(font.fname for font in font_manager.fontManager.ttflist)):
        if not missing:
            break
        with contextlib.suppress(OSError, RuntimeError):
            font = font_manager.get_font(file)
            covered = missing & set(map(chr, font.get_charmap()))
            # The "Last Resort" font has a box for every character.
            if covered and "resort" not in font.family_name.lower():
                missing -= covered
                fonts.append(font.family_name)
    undrawable = {row: name for row, name in enumerate(names, 1) if missing & set(name)}
    if undrawable:
        listed = ", ".join(f"{name} (row {row})" for row, name in undrawable.items())
        warnings.warn(
            f"no installed font can draw {listed} in the plot; install one, such as Noto Sans CJK",
            stacklevel=2,
        )
    labels = [
        f"row {row}" if row in undrawable else plots.whole_label(name)
        for row, name in enumerate(names, 1)
    ]
    return labels, fonts or ["sans-serif"]
