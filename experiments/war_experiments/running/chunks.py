"""A duel cut into chunks of deals. The cuts are fixed beforehand, so any worker may play any."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from war_agents import make_agent
from war_env import Agent, Rules
from war_env._support.threads import Heartbeat, carry_on
from war_env.match import play_deals
from war_experiments.stats.intervals import Tally

_SMALLEST, _LARGEST = 64, 32_768


@dataclass(frozen=True)
class Chunk:
    """All that it takes to play some deals of a duel."""

    agent: Agent
    opponent: Agent
    rules: Rules
    seed: int
    peek_rate: float
    deals: range


def cut(first: int, total: int, sequential: bool) -> Iterator[range]:
    """The chunks from deal `first` on. A run that may stop early begins with small ones."""
    while first < total:
        size = min(max(first // 2, _SMALLEST), _LARGEST) if sequential else _LARGEST
        yield range(first, min(first + size, total))
        first += size


def play_chunk(chunk: Chunk, heartbeat: Heartbeat = carry_on) -> Tally:
    points, unfinished = play_deals(
        chunk.agent,
        chunk.opponent,
        chunk.rules,
        chunk.seed,
        chunk.deals,
        chunk.peek_rate,
        heartbeat,
    )
    return Tally.of(chunk.rules.players, chunk.deals, points, unfinished)


@functools.cache
def compile_now() -> None:
    """Have the kernel compiled here and now, and not by each worker against a clock."""
    play_deals(make_agent("slot0"), make_agent("slot0"), Rules(), 0, range(1))
