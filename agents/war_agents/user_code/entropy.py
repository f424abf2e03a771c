"""Deriving all randomness from one seed, in a process that runs only one user's program.

Seeding the global generators is not enough: `np.random.default_rng()`, `random.Random()` and
`random.seed()` take entropy from the OS. They are patched to take it from the seed.
"""

import functools
import importlib.abc
import importlib.util
import os
import random
import sys
from importlib.machinery import ModuleSpec
from typing import Any

import numpy as np

from war_agents.user_code.generators import seed_python_and_numpy, torch_seed
from war_env.support.seeds import derive

_entropy = random.Random()
_latest_seed = 0


def seed_everything(seed: int) -> None:
    global _latest_seed
    _latest_seed = seed
    _replace_os_entropy()
    _entropy.seed(derive(seed, "entropy"))
    seed_python_and_numpy(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(torch_seed(seed))


@functools.cache
def _replace_os_entropy() -> None:
    original_seed = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        original_seed(self, _entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits
    if hasattr(os, "register_at_fork"):  # Or the program's workers would draw the same numbers.
        os.register_at_fork(after_in_child=functools.partial(original_seed, _entropy))
    if "torch" not in sys.modules:
        sys.meta_path.insert(0, _SeedsTorch())


class _SeedsTorch(importlib.abc.MetaPathFinder):
    """Seeds torch when it is imported. Importing it up front would cost every program seconds."""

    _is_searching = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "torch" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec is None or spec.loader is None:
            return None
        run_module = spec.loader.exec_module

        def run_and_seed(torch: Any) -> None:
            run_module(torch)
            torch.manual_seed(torch_seed(_latest_seed))

        spec.loader.exec_module = run_and_seed
        found: ModuleSpec = spec
        return found
