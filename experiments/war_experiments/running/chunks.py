"""A duel cut into chunks of deals. The cuts are fixed beforehand, so any worker may play any."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from war_agents import make_agent
from war_env import Agent, Rules
from war_env._support.threads import Heartbeat, carry_on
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
    split: bool
    """Whether to play it as many matches. What an agent draws may tie a match's games together,
    and it takes many matches to see whether it does."""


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
    size = math.ceil(len(chunk.deals) / (_MATCHES if chunk.split else 1))
    tally = Tally.empty(chunk.rules.players)
    for deals in (chunk.deals[at : at + size] for at in range(0, len(chunk.deals), size)):
        played = play_deals(
            agent, opponent, chunk.rules, chunk.seed, deals, chunk.peek_rate, heartbeat
        )
        tally += Tally.of(chunk.rules.players, deals, *played)
    return tally


@functools.cache
def compile_now() -> None:
    """Have the kernel compiled here and now, and not by each worker against a clock."""
    play_deals(make_agent("slot0"), make_agent("slot0"), Rules(), 0, range(1))
