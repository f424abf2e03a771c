"""A tournament as a picture."""

import numpy as np

from war_env.rules import describe_rules
from war_experiments.output import plots
from war_experiments.tournaments import Tournament

_MOST_LABELLED = 16


def plot_tournament(played: Tournament) -> plots.Plot:
    """A heat map of the scores. Against one opponent, the intervals stand beside it."""
    agents = [standing.agent for standing in played.standings]
    opponents = agents if played.against is None else [played.against]
    table, fair = played.table(), 1 / played.rules.players
    cells = np.array([[table.get((a, b), (np.nan,) * 3) for b in opponents] for a in agents])

    if played.against is None:
        side = min(2.8 + 0.55 * len(agents), 18)
        figure, (panel,) = plots.new_plot(side + 1.6, side)
    else:
        figure, (panel, intervals) = plots.new_plot(8, 2 + 0.28 * len(agents), columns=2)
        panel.get_gridspec().set_width_ratios([1, 5])  # type: ignore[union-attr]
        plots.interval_rows(intervals, cells[:, 0], fair)
        plots.label(intervals, "", "score, with intervals that hold together; dashed: fair")

    plots.score_map(
        panel,
        cells,
        fair,
        [plots.literal(name) for name in agents],
        [plots.literal(name) for name in opponents],
        labelled=len(opponents) <= _MOST_LABELLED,
    )
    figure.suptitle(
        f"Score of each row's agent under {describe_rules(played.rules)}\n"
        "bold: surely not fair; blank: not played",
        fontsize=11,
    )
    return figure
