"""A duel cut into chunks of deals. The cuts are fixed beforehand, so any worker may play any."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from war_agents.baselines import BASELINES
from war_env import Rules
from war_env.match import play_deals
from war_env.support.threads import Heartbeat
from war_experiments.running.lineup import Lineup, cells_of
from war_experiments.stats.tally import Tally

_SMALLEST, _LARGEST = 64, 32_768
_MATCHES = 64


@dataclass(frozen=True)
class Chunk:
    """Some deals of the duel between two of a run's agents."""

    sides: tuple[int, int]
    rules: Rules
    seed: int
    peek_rate: float
    deals: range
    split: bool
    """Whether to play it as many matches. What an agent draws may tie a match's games together,
    and it takes many matches to see whether it does."""


@dataclass(frozen=True)
class Played:
    tally: Tally
    passed_over: tuple[tuple[str, ...], ...]
    """For each side, the cells of its notebook that were passed over in the process that played."""


def cut(first: int, total: int, sequential: bool) -> Iterator[range]:
    """The chunks from deal `first` on. A run that may stop early begins with small ones."""
    while first < total:
        size = min(max(first // 2, _SMALLEST), _LARGEST) if sequential else _LARGEST
        yield range(first, min(first + size, total))
        first += size


def play_chunk(lineup: Lineup, chunk: Chunk, heartbeat: Heartbeat) -> Played:
    size = math.ceil(len(chunk.deals) / (_MATCHES if chunk.split else 1))
    tally = Tally.empty(chunk.rules.players)
    with lineup.seated(chunk.sides) as (agent, opponent):
        for start in range(0, len(chunk.deals), size):
            deals = chunk.deals[start : start + size]
            points, unfinished = play_deals(
                agent, opponent, chunk.rules, chunk.seed, deals, chunk.peek_rate, heartbeat
            )
            tally += Tally.of(chunk.rules.players, deals, points, unfinished)
        return Played(tally, (cells_of(agent).passed_over, cells_of(opponent).passed_over))


@functools.cache
def compile_now() -> None:
    """Have the kernel compiled here and now, and not by each worker against a clock."""
    play_deals(BASELINES["slot0"], BASELINES["slot0"], Rules(), 0, range(1))
