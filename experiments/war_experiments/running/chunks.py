"""A duel cut into chunks of deals. The cuts are fixed beforehand, so any worker may play any."""

import functools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from war_agents import make_agent
from war_env import Act, Agent, Rules
from war_env._support.threads import Heartbeat, carry_on
from war_env.agent import agent_name
from war_env.match import play_deals
from war_experiments.running.marks import Entrant
from war_experiments.stats.tally import Tally

_SMALLEST, _LARGEST = 64, 32_768
_MATCHES = 64


@dataclass(frozen=True)
class Chunk:
    """Some deals of the duel between two of a run's entrants."""

    sides: tuple[int, int]
    rules: Rules
    seed: int
    peek_rate: float
    deals: range
    may_split: bool = True


def cut(first: int, total: int, sequential: bool) -> Iterator[range]:
    """The chunks from deal `first` on. A run that may stop early begins with small ones."""
    while first < total:
        size = min(max(first // 2, _SMALLEST), _LARGEST) if sequential else _LARGEST
        yield range(first, min(first + size, total))
        first += size


def play_chunk(entrants: Sequence[Entrant], chunk: Chunk, heartbeat: Heartbeat) -> Tally:
    agent, opponent = (entrants[side].ready(chunk.rules) for side in chunk.sides)
    return play_between(agent, opponent, chunk, heartbeat)


def play_between(
    agent: Agent, opponent: Agent, chunk: Chunk, heartbeat: Heartbeat = carry_on
) -> Tally:
    """One match; or many, if an agent draws chance as it starts.

    What it drew may tie a match's games together, and it takes many matches to see whether it does.
    """

    def match(deals: range, *sides: Agent) -> Tally:
        rules, seed, rate = chunk.rules, chunk.seed, chunk.peek_rate
        played = play_deals(sides[0], sides[1], rules, seed, deals, rate, heartbeat)
        return Tally.of(rules.players, deals, *played)

    if not chunk.may_split:
        return match(chunk.deals, agent, opponent)
    try:
        return match(chunk.deals, _Watched(agent), _Watched(opponent))
    except _DrewAtStart:
        size = math.ceil(len(chunk.deals) / _MATCHES)
        parts = (chunk.deals[at : at + size] for at in range(0, len(chunk.deals), size))
        return sum(
            (match(part, agent, opponent) for part in parts), Tally.empty(chunk.rules.players)
        )


class _DrewAtStart(BaseException):
    """No `Exception`, which would be taken for the agent's failure."""


class _Watched:
    def __init__(self, agent: Agent) -> None:
        self._agent, self.name = agent, agent_name(agent)
        self.observation_level, self.step_unit = agent.observation_level, agent.step_unit

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        for _ in range(2):  # Once might be another thread's use of a global generator.
            before = _random_states(rng)
            act = self._agent.start(rules, num_games, rng)
            if _random_states(rng) == before:
                return act
        raise _DrewAtStart


def _random_states(rng: np.random.Generator) -> tuple[object, ...]:
    own, numpy = rng.bit_generator, np.random.get_state(legacy=False)["state"]  # noqa: NPY002
    return own.state, repr(own.seed_seq), random.getstate(), numpy["key"].tobytes(), numpy["pos"]


@functools.cache
def compile_now() -> None:
    """Have the kernel compiled here and now, and not by each worker against a clock."""
    play_deals(make_agent("slot0"), make_agent("slot0"), Rules(), 0, range(1))
