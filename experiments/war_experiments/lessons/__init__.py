"""The notebooks, and what gets a student's computer ready for them."""

import os
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import gymnasium
import numpy as np

from war_env import BatchEnv, Rules, simulate
from war_env._support.files import check_writable, write_atomically
from war_experiments.duels import duel
from war_experiments.proof import prove
from war_experiments.solver.values import solve


@dataclass(frozen=True)
class Copied:
    """The notebooks that are now as shipped, and those that differed and were left alone."""

    files: tuple[Path, ...]
    kept: tuple[Path, ...]


def copy_lessons(folder: str | os.PathLike[str], force: bool = False) -> Copied:
    """Put the notebooks into `folder`. One that was changed there is replaced only by `force`."""
    shipped = {
        Path(folder, source.name): source.read_bytes()
        for source in resources.files(__name__).iterdir()
        if source.name.endswith(".ipynb")
    }
    for path in shipped:
        check_writable(path)
    files, kept = [], []
    for path, content in sorted(shipped.items()):
        if path.exists() and not force and path.read_bytes() != content:
            kept.append(path)
        else:
            write_atomically(path, content)
            files.append(path)
    return Copied(tuple(files), tuple(kept))


def compile_lessons() -> None:
    """Use each part of the engine that the notebooks use, so that none compiles during class."""
    duel("counter", "random", games=2, seed=0, workers=1)
    prove(margin=0.4, seed=0, workers=1)
    simulate(games=1, seed=0, workers=1)
    solve(Rules(ranks=2, suits=2, war_cards=2))
    batch = BatchEnv(1, observation_level="peek")
    batch.reset(seed=0)
    batch.step(np.zeros((1, 2), np.int64))
    with gymnasium.make("war_env/War-v0", reward_type="cards") as env:
        env.reset(seed=0)
        env.step(0)
