"""An audit as one HTML page."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from war_experiments.audits.choices import Curve
from war_experiments.audits.pictures import pictures_of
from war_experiments.audits.pipelines.learning import LEARNT
from war_experiments.audits.records import MULTI_AGENT, Check
from war_experiments.audits.sensitivity import Rung, describe_ladder
from war_experiments.audits.tables import status_word
from war_experiments.output import plots
from war_experiments.output.names import printable
from war_experiments.output.pages import fill_page


def audit_page(
    pipeline: str,
    checks: Sequence[Check],
    curves: Sequence[Curve],
    interface: str,
    ladder: Sequence[Rung],
    **facts: Any,
) -> str:
    """The arguments are an `Audit`'s fields, with its `verdict`, `explanation` and `scope`."""
    pictures = list(pictures_of(curves, interface in MULTI_AGENT))
    # Checks that fail with the same cause are shown once.
    faults: dict[str, Check] = {}
    for check in checks:
        if check.status == "fail":
            faults.setdefault(check.cause, check)
    return fill_page(
        "audits/page.html",
        name=printable(pipeline),
        checks=checks,
        faults=list(faults.values()),
        pictures=pictures,
        status_word=status_word,
        ladder=ladder,
        smallest_edge=describe_ladder(ladder) if ladder else "",
        image=base64.b64encode(_plot_ladder(ladder).png()).decode() if ladder else "",
        **facts,
    )


def _plot_ladder(rungs: Sequence[Rung]) -> plots.Plot:
    figure, (panel,) = plots.new_plot(5.6, 4.2)
    planted, recovered, low, high = (
        100 * np.array([(r.planted, r.recovered, r.low, r.high) for r in rungs]).T
    )
    line = np.geomspace(0.5, 60)
    panel.plot(line, line, color=plots.GREY, linestyle="--", linewidth=1, label="all of it")
    panel.plot(line, LEARNT * line, color=plots.GREY, linestyle=":", linewidth=1, label="half")
    panel.axhline(0, color=plots.GREY, linewidth=0.5)
    bars = [recovered - low, high - recovered]
    panel.errorbar(planted, recovered, bars, fmt="o", color=plots.BLUE, label="the pipeline")
    panel.set_xscale("log")
    panel.set_yscale("symlog", linthresh=1, linscale=0.5)
    panel.set_ylim(1.2 * min(low.min(), -0.5), 70)
    ticks = [1, 3, 10, 30]
    panel.set_xticks(ticks, map(str, ticks))
    ticks = [tick for tick in (-30, -10, -3, -1, 0, *ticks) if tick >= min(0, low.min())]
    panel.set_yticks(ticks, map(str, ticks))
    panel.minorticks_off()
    plots.label(
        panel,
        "The edge recovered against the edge planted",
        "planted, in points",
        "recovered, in points, with 95% interval",
    )
    panel.legend(frameon=False)
    return figure
