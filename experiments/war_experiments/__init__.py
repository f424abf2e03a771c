"""Measuring edges in war-env: duels, tournaments, the proof, the solver, studies and training."""

import sys

import lazy_loader

from war_env.support.moved import Moved

# `__init__.pyi` lists the public names. `war --help` need not wait for SciPy and Matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_MOVED = {
    "war_experiments.lessons": "war_experiments.classroom.notebooks",
    "war_experiments.plots": "war_experiments.output.plots",
}
sys.meta_path.insert(0, Moved(_MOVED))
