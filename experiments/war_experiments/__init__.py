"""Measuring edges in war-env: duels, tournaments, the proof, the solver, studies and training."""

import sys
from typing import TYPE_CHECKING

from war_env._support.lazy import Moved, lazy_names

if TYPE_CHECKING:
    from war_experiments.auditing.evidence import Check
    from war_experiments.audits import Audit, audit
    from war_experiments.baseline_table import NoEdge, no_edge
    from war_experiments.duels import duel
    from war_experiments.proof import Proof, prove
    from war_experiments.report import write_report
    from war_experiments.results import AcrossSeeds, DuelResult, across_seeds
    from war_experiments.solver.values import Solution, solve
    from war_experiments.studies import (
        Study,
        study_calibration,
        study_edges,
        study_luck,
        study_lucky_seed,
    )
    from war_experiments.tournaments import Tournament, tournament
    from war_experiments.training import Training, train

__all__ = [
    "AcrossSeeds",
    "Audit",
    "Check",
    "DuelResult",
    "NoEdge",
    "Proof",
    "Solution",
    "Study",
    "Tournament",
    "Training",
    "across_seeds",
    "audit",
    "duel",
    "no_edge",
    "prove",
    "solve",
    "study_calibration",
    "study_edges",
    "study_luck",
    "study_lucky_seed",
    "tournament",
    "train",
    "write_report",
]

# Each is imported at its first use, so that `war --help` does not wait for SciPy and Matplotlib.
_HOMES = {
    "auditing.evidence": ("Check",),
    "audits": ("Audit", "audit"),
    "baseline_table": ("NoEdge", "no_edge"),
    "duels": ("duel",),
    "proof": ("Proof", "prove"),
    "report": ("write_report",),
    "results": ("AcrossSeeds", "DuelResult", "across_seeds"),
    "solver.values": ("Solution", "solve"),
    "studies": ("Study", "study_calibration", "study_edges", "study_luck", "study_lucky_seed"),
    "tournaments": ("Tournament", "tournament"),
    "training": ("Training", "train"),
}

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_names(__name__, _HOMES)

sys.meta_path.insert(0, Moved({"war_experiments.plots": "war_experiments.output.plots"}))
