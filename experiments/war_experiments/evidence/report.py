"""All the evidence, as one HTML page for a reader who knows no statistics."""

import base64
import dataclasses
import itertools
import os
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from war_agents.baselines import BASELINES
from war_env import Rules
from war_env.rules import CHOICES, as_rules, describe_rules
from war_env.support.files import check_writable, write_atomically
from war_env.support.seeds import as_seed
from war_experiments.defaults import DEFAULT_MARGIN
from war_experiments.evidence.baseline_table import no_edge
from war_experiments.evidence.conclusion import NoEdge, answer, failed_controls
from war_experiments.evidence.proof import TRUST, prove
from war_experiments.evidence.solver.values import Solution, solve
from war_experiments.evidence.studies.calibration import study_calibration
from war_experiments.evidence.studies.edges import study_edges
from war_experiments.evidence.studies.luck import study_luck
from war_experiments.evidence.studies.lucky_seed import study_lucky_seed
from war_experiments.evidence.studies.study import PLOT_WIDTH
from war_experiments.output import plots
from war_experiments.output.earlier_results import write_result
from war_experiments.output.pages import fill_page
from war_experiments.output.progress import Progress, no_progress, part_of
from war_experiments.stats.verdicts import points, points_at_most

_FULL = {"margin": 0.001, "edges": 100_000, "calibration": 10_000, "luck": 1_000_000}
_QUICK = {"margin": DEFAULT_MARGIN, "edges": 6_000, "calibration": 1_000, "luck": 200_000}


def write_report(
    out: str | os.PathLike[str],
    rules: Rules | str = "choose",
    seed: int | None = None,
    workers: int | None = None,
    *,
    quick: bool = False,
    progress: Progress = no_progress,
) -> Path:
    """Run every experiment, write them up as one HTML page, and return its path.

    Args:
        out: The folder for `index.html`. An earlier page is moved into `earlier-results` there.
        rules: A `Rules`, or a preset's name.
        seed: Makes the run repeatable; None draws a new one.
        workers: Threads to play on, by default one for each core.
        quick: Play fewer games, for wider intervals in about a tenth of the time.
        progress: Called now and then with the share of the work that is done.
    """
    rules, seed, page = as_rules(rules), as_seed(seed), Path(out, "index.html")
    check_writable(page)
    sizes: dict[str, Any] = _QUICK if quick else _FULL
    stage_progress = (part_of(progress, index, 5) for index in range(5))
    # Worthless strategies need rules without an edge, and a failing check needs rules with one.
    mixed = as_rules(rules, war_flip="mixed") if rules.war_flip == "in_order" else rules
    in_order = as_rules(rules, war_flip="in_order")

    found = no_edge(rules, None, seed, sizes["margin"], workers, progress=next(stage_progress))
    if found.broken:
        warnings.warn(found.conclusion()[0], stacklevel=2)
    studies = [
        study_edges(rules, sizes["edges"], seed, workers, progress=next(stage_progress)),
        study_calibration(
            mixed, sizes["calibration"], seed, workers, progress=next(stage_progress)
        ),
        study_lucky_seed(mixed, seed=seed, workers=workers, progress=next(stage_progress)),
        study_luck(rules, sizes["luck"], seed, workers, progress=next(stage_progress)),
    ]
    flags = "".join(
        f" --{name.replace('_', '-')} {value}"
        for name, value in dataclasses.asdict(rules).items()
        if value != getattr(Rules(), name)
    )
    if quick:
        flags += " --quick"
    text = fill_page(
        "evidence/report.html",
        rules=rules,
        fields=dataclasses.asdict(rules),
        seed=seed,
        command=f"war report --out DIR --seed {seed}{flags}",
        quick=quick,
        plays={name: baseline.plays for name, baseline in BASELINES.items()},
        found=found,
        answer=answer(found),
        failed_controls=failed_controls(found),
        # The page says in plainer words what the bound trusts.
        conclusion=[sentence for sentence in found.conclusion() if TRUST not in sentence],
        choices=CHOICES,
        baselines=_plot_baselines(found),
        proofs={
            variant: prove(variant, seed=seed, workers=workers) for variant in (mixed, in_order)
        },
        solutions=list(_solutions()),
        studies={study.name: study for study in studies},
        describe=describe_rules,
        points=points,
        at_most=points_at_most,
        image=lambda plot: f"data:image/png;base64,{base64.b64encode(plot.png()).decode()}",
    )
    try:
        write_result(page, text)
    except OSError as error:  # The page took minutes to make, so save it elsewhere.
        fallback = Path(tempfile.mkdtemp(prefix="war-report-"), page.name)
        write_atomically(fallback, text)
        warnings.warn(f"cannot write {page}: {error.strerror}", stacklevel=2)
        return fallback
    return page


def _solutions() -> Iterator[tuple[Rules, Solution]]:
    variants = itertools.product((3, 4), ("mixed", "in_order"), ("shuffled", "winner_first"))
    for ranks, war_flip, pickup in variants:
        small = as_rules(
            "choose", ranks=ranks, suits=2, war_cards=2, war_flip=war_flip, pickup=pickup
        )
        yield small, solve(small)


def _plot_baselines(found: NoEdge) -> plots.Plot:
    figure, (panel,) = plots.new_plot(PLOT_WIDTH, 1.2 + 0.28 * len(found.rows))
    fair = found.rows[0].fair
    panel.axvspan(
        fair - found.margin, fair + found.margin, color=plots.GREEN, alpha=0.12, linewidth=0
    )
    plots.interval_rows(
        panel, np.array([(row.score, row.low, row.high) for row in found.rows]), fair
    )
    panel.set_yticks(range(len(found.rows)), [row.agent for row in found.rows])
    panel.locator_params(axis="x", nbins=3)
    plots.label(panel, "Score against random", f"dashed: fair; shaded: ±{points(found.margin)}")
    return figure
