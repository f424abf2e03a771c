"""Detecting an agent whose behaviour may differ from one `start` to the next.

Such an agent may correlate its games, for example by drawing one slot for all of them.
docs/evaluation.md says how a duel handles that.
"""

import contextlib
import copy
import random
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from war_env import Agent, AgentError, Rules
from war_env.agent import Player

Call: TypeAlias = tuple[NDArray[np.float32], NDArray[np.int64], NDArray[np.bool_]]
"""The arguments of one call of `act`."""

# With two starts per copy, a coin flip in `start` goes unnoticed once in 30,000 runs.
_COPIES = 8
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


def starts_may_differ(agent: Agent, rules: Rules, num_games: int, calls: Sequence[Call]) -> bool:
    """Whether the agent holds a generator, draws from `rng`, or varies on identical calls."""
    answers = set()
    for _ in range(_COPIES):
        clone = agent
        parts: dict[int, Any] = {}
        with contextlib.suppress(Exception):  # Not everything can be copied.
            clone = copy.deepcopy(agent, parts)
        if any(isinstance(part, _GENERATORS) for part in parts.values()):
            return True
        for _ in range(2):
            rng = np.random.default_rng(0)
            unused = _state_of(rng)
            answers.add(_actions(clone, rules, num_games, rng, calls))
            if _state_of(rng) != unused or len(answers) > 1:
                return True
    return False


def _actions(
    agent: Agent, rules: Rules, num_games: int, rng: np.random.Generator, calls: Sequence[Call]
) -> bytes:
    actions = b""
    with contextlib.suppress(AgentError):  # The duel itself reports the failure.
        player = Player(agent, rules, num_games, rng)
        for observations, game_ids, first in calls:
            actions += player.act(observations.copy(), game_ids, first.copy()).tobytes()
    return actions


def _state_of(rng: np.random.Generator) -> str:
    return f"{rng.bit_generator.state} {rng.bit_generator.seed_seq}"
