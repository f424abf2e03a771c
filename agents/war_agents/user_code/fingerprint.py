"""Telling whether an agent still plays as it did: in an earlier run, or on another machine.

Source cannot tell it all, since an agent may read any file. So copies of it also play a few fixed
deals, the *probes*, and their actions are compared.
"""

import contextlib
import copy
import hashlib
import random
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

import numpy as np

from war_agents.baselines import BASELINES, Baseline
from war_agents.user_code.digests import digest_of_parts
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import program_of
from war_env import Act, Agent, AgentError, Rules
from war_env.match import play_deals

_DEALS, _MOST_STEPS, _MOST_TRIES = 128, 500, 6
_GLOBAL_GENERATORS = threading.RLock()


@dataclass(frozen=True)
class Fingerprint:
    sources: str
    """A digest of the user's modules that it imports or, for an object, of the values it uses."""
    actions: tuple[str, ...]
    """The digests of its actions: one, unless it has chance that no seed controls."""

    def plays_like(self, other: "Fingerprint") -> bool:
        both_vary = len(self.actions) > 1 and len(other.actions) > 1
        return both_vary or not set(self.actions).isdisjoint(other.actions)


def fingerprint_of(agent: Agent, rules: Rules) -> Fingerprint | None:
    """None for a baseline, which its name tells."""
    if isinstance(agent, Baseline):
        return None
    sources = _sources(agent)
    actions = {_probe(agent, rules) for _ in range(2)}
    if len(actions) > 1:  # If it varies only now and then, more tries show its usual play.
        actions |= {_probe(agent, rules) for _ in range(2, _MOST_TRIES)}
    return Fingerprint(sources, tuple(sorted(actions)))


def _sources(agent: Agent) -> str:
    if isinstance(agent, ProcessAgent) and agent.program.kind == "object":
        return agent.apply(digest_of_parts)
    program = program_of(agent)
    return program.helpers_digest() if program else digest_of_parts(agent)


def _probe(agent: Agent, rules: Rules) -> str:
    steps = iter(range(_MOST_STEPS))

    def heartbeat() -> None:
        if next(steps, None) is None:
            raise CancelledError

    with contextlib.suppress(AgentError), _seeded_copy(agent) as twin:
        recorded = _Recorded(twin)
        # An agent that fails is known by its actions so far. The duel itself reports the failure.
        with contextlib.suppress(AgentError, CancelledError):
            play_deals(recorded, BASELINES["slot0"], rules, 0, range(_DEALS), 0.5, heartbeat)
        return recorded.actions.hexdigest()[:16]
    return "not loaded"


@contextlib.contextmanager
def _seeded_copy(agent: Agent) -> Iterator[Agent]:
    """A copy, so that probes leave no trace, with Python's and NumPy's global generators seeded."""
    if isinstance(agent, ProcessAgent):
        with contextlib.closing(agent.afresh(seed=0)) as twin:
            yield twin
        return
    with contextlib.suppress(Exception):  # Not everything can be copied.
        agent = copy.deepcopy(agent)
    with _GLOBAL_GENERATORS:
        python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        try:
            yield agent
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)  # noqa: NPY002


class _Recorded:
    """An agent whose actions go into a digest."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self.actions = agent, hashlib.sha256()
        self.observation_level, self.step_unit = agent.observation_level, agent.step_unit

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        act = self._agent.start(rules, num_games, rng)

        def recorded_act(*arguments: Any) -> Any:
            actions = act(*arguments)
            self.actions.update(np.asarray(actions, np.int64).tobytes())
            return actions

        return recorded_act
