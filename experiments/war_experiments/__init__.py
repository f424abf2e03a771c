"""Measuring edges in war-env: duels, tournaments, the proof, the solver, studies and training."""

import sys

import lazy_loader

from war_env.support.moved import Moved

# `__init__.pyi` lists the public names. `war --help` need not wait for SciPy and Matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# The modules that released pickles name.
_MOVED = {
    "war_experiments.auditing.choices": "war_experiments.audits.choices",
    "war_experiments.auditing.evidence": "war_experiments.audits.records",
    "war_experiments.auditing.sensitivity": "war_experiments.audits.sensitivity",
    "war_experiments.baseline_table": "war_experiments.evidence.conclusion",
    "war_experiments.hand_ins.download": "war_experiments.tournaments.hand_ins.download",
    "war_experiments.plots": "war_experiments.output.plots",
    "war_experiments.proof": "war_experiments.evidence.proof",
    "war_experiments.ranking.results": "war_experiments.tournaments.results",
    "war_experiments.results": "war_experiments.duels.results",
    "war_experiments.solver.values": "war_experiments.evidence.solver.values",
    "war_experiments.studies.study": "war_experiments.evidence.studies.study",
}
sys.meta_path.append(Moved(_MOVED))
