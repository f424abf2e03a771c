"""Telling whether an agent still plays as it did: in an earlier run, or on another machine.

Source cannot tell it all, since an agent may read any file. So copies of it also play a few fixed
deals, the *probes*, and their actions are compared.
"""

import contextlib
import copy
import dataclasses
import hashlib
import random
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import cloudpickle
import numpy as np

from war_agents import make_agent
from war_agents.baselines import Baseline
from war_agents.loading import StoredAgent
from war_env import Act, Agent, AgentError, Rules
from war_env.agent import agent_name
from war_env.match import play_deals
from war_experiments.running.identity import further_sources

Load: TypeAlias = Callable[[Agent], Agent]

_DEALS, _MOST_STEPS, _MOST_TRIES = 128, 500, 6
# An agent that picks one of two ways at each start then goes unnoticed once in 30,000 runs.
_STARTS = 16
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_LOCK = threading.RLock()


@dataclass(frozen=True)
class Mark:
    sources: str
    actions: tuple[str, ...]
    """The digests of its actions: one, unless it has chance that no seed controls."""

    def plays_like(self, other: "Mark") -> bool:
        both_vary = len(self.actions) > 1 and len(other.actions) > 1
        return both_vary or not set(self.actions).isdisjoint(other.actions)


def mark_of(agent: Agent, rules: Rules, load: Load = make_agent) -> Mark | None:
    """None for a baseline, which its name tells."""
    if isinstance(agent, Baseline):
        return None
    sources = further_sources(agent)
    with _LOCK:
        actions = {_probe(agent, rules, load) for _ in range(2)}
        if len(actions) > 1:  # If it varies only now and then, more tries show its usual play.
            actions |= {_probe(agent, rules, load) for _ in range(2, _MOST_TRIES)}
    return Mark(sources, tuple(sorted(actions)))


class Examined(NamedTuple):
    """What a run learns of an agent before it plays."""

    mark: Mark | None = None
    may_tie_games: bool = False

    @classmethod
    def of(cls, agent: Agent, rules: Rules, marked: bool, load: Load = make_agent) -> "Examined":
        return cls(
            mark_of(agent, rules, load) if marked else None, may_tie_games(agent, rules, load)
        )


@dataclass
class Entrant:
    """An agent in a run. One that is sent away takes its mark along, and is held to it there."""

    agent: Agent
    expected: Mark | None = None

    def pickled(self) -> bytes:
        try:
            pickle: bytes = cloudpickle.dumps(self)
        except Exception as error:
            raise AgentError(f"agent {agent_name(self.agent)} cannot be pickled: {error}") from None
        return pickle

    def ready(self, rules: Rules, load: Load = make_agent) -> Agent:
        with _LOCK:
            loaded = load(self.agent)
            if self.expected and (here := mark_of(self.agent, rules, load)):
                # Only a stored agent has its source with it.
                edited = (
                    isinstance(self.agent, StoredAgent) and here.sources != self.expected.sources
                )
                if edited or not here.plays_like(self.expected):
                    raise AgentError(
                        f"agent {agent_name(self.agent)} is not the same on a worker as here: "
                        "give the worker the same modules and files, and restart it"
                    )
            self.expected = None
        return loaded


def may_tie_games(agent: Agent, rules: Rules, load: Load = make_agent) -> bool:
    """Whether an agent has a `start` of its own, and chance or state that could differ by start."""
    load(agent)
    own = agent.load() if isinstance(agent, StoredAgent) else agent
    if type(own).__module__.startswith(("war_env.", "war_agents.")):
        return False
    seen = set()
    for _ in range(_STARTS // 2):
        copies: dict[int, Any] = {}
        twin = load(_copy_of(own, copies))
        if any(isinstance(part, _GENERATORS) for part in copies.values()):
            return True
        for _ in range(2):
            noted = _Noted(twin)
            seen.add(noted.play(rules, range(4)))
            if noted.used_its_rng or len(seen) > 1:
                return True
    return False


def _probe(agent: Agent, rules: Rules, load: Load) -> str:
    with _global_chance_seeded(), contextlib.suppress(AgentError):
        return _Noted(load(_copy_of(agent, {}))).play(rules, range(_DEALS))
    return "not loaded"


def _copy_of(agent: Agent, copies: dict[int, Any]) -> Agent:
    """So that probing leaves no trace in the agent that plays. `copies` gains all its parts."""
    if isinstance(agent, StoredAgent):
        return dataclasses.replace(agent, _agent=None)
    with contextlib.suppress(Exception):  # Not everything can be copied.
        agent = copy.deepcopy(agent, copies)
    return agent


@contextlib.contextmanager
def _global_chance_seeded() -> Iterator[None]:
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


class _Noted:
    """An agent whose actions go into a digest."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self._digest = agent, hashlib.sha256()
        self.observation_level, self.step_unit = agent.observation_level, agent.step_unit

    def play(self, rules: Rules, deals: range) -> str:
        steps = iter(range(_MOST_STEPS))

        def heartbeat() -> None:
            if next(steps, None) is None:
                raise CancelledError

        # An agent that fails is marked by its actions so far. The duel itself reports the failure.
        with contextlib.suppress(AgentError, CancelledError):
            play_deals(self, make_agent("slot0"), rules, 0, deals, 0.5, heartbeat)
        return self._digest.hexdigest()[:16]

    @property
    def used_its_rng(self) -> bool:
        return self._rng_before != _state_of(self._rng)

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        self._rng, self._rng_before = rng, _state_of(rng)
        act = self._agent.start(rules, num_games, rng)

        def noted(*arguments: Any) -> Any:
            actions = act(*arguments)
            self._digest.update(np.asarray(actions, np.int64).tobytes())
            return actions

        return noted


def _state_of(rng: np.random.Generator) -> str:
    return f"{rng.bit_generator.state} {rng.bit_generator.seed_seq}"
