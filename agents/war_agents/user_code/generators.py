"""The global generators of `random`, `numpy.random` and torch, for an agent in this process."""

import contextlib
import functools
import itertools
import random
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any

import numpy as np

from war_agents.user_code.opened_files import OpenedFiles
from war_agents.user_code.usage import Usage
from war_env import Act, Agent, Rules
from war_env.agent import Player, agent_name
from war_env.support.seeds import derive

_SECONDS_FOR_A_LAST_CALL = 2
# Saved at import, since beginners write `random.seed = 42`.
_seed_python, _seed_numpy = random.seed, np.random.seed


def seed_python_and_numpy(seed: int) -> None:
    _seed_python(seed)
    _seed_numpy(seed % 2**32)


def torch_seed(seed: int) -> int:
    """A separate seed: given NumPy's, torch would draw the same numbers as NumPy."""
    return derive(seed, "torch")


class BorrowedGenerators:
    """The caller's global generators. A run seeds them for each call; `close` restores them."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._restore: list[Callable[[], object]] = []
        self._torch_generators: list[Any] = []
        self._is_closed = False

    @contextlib.contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """The run's threads share the generators, so they take turns."""
        with self._lock:
            if self._is_closed:
                raise CancelledError
            if not self._restore:
                self._save()
            seed_python_and_numpy(seed)
            for generator in self._torch_generators:
                generator.manual_seed(torch_seed(seed))
            yield

    def close(self) -> None:
        """Wait only briefly for a call in progress, since it may be stuck."""
        self._is_closed = True
        if self._lock.acquire(timeout=_SECONDS_FOR_A_LAST_CALL):
            self._lock.release()
        while self._restore:
            self._restore.pop()()

    def _save(self) -> None:
        if torch := sys.modules.get("torch"):
            self._torch_generators = [torch.default_generator, *torch.cuda.default_generators]
        self._restore = [
            functools.partial(random.setstate, random.getstate()),
            functools.partial(np.random.set_state, np.random.get_state(False)),  # noqa: NPY002
            *(
                functools.partial(each.set_state, each.get_state())
                for each in self._torch_generators
            ),
        ]


class SeededAgent:
    """A user's agent in this process, whose draws depend only on `seed`, on any thread."""

    def __init__(
        self, agent: Agent, generators: BorrowedGenerators, seed: int, tracks_files: bool
    ) -> None:
        self.name = agent_name(agent)
        self._opened = OpenedFiles() if tracks_files else None
        self.observation_level, self.step_unit = agent.observation_level, agent.step_unit
        self._agent, self._generators = agent, generators
        self._seeds = (derive(seed, call) for call in itertools.count())

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        player = self._call(Player, self._agent, rules, num_games, rng)
        return functools.partial(self._call, player.act)

    def end_chunk(self) -> Usage:
        return Usage(files=self._opened.digests()) if self._opened else Usage()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        tracking = self._opened.on_this_thread() if self._opened else contextlib.nullcontext()
        with self._generators.seeded(next(self._seeds)), tracking:
            return function(*arguments)
