"""A duel cut into chunks of deals. The cuts are fixed beforehand, so any worker may play any."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from war_agents.baselines import BASELINES
from war_agents.user_code.generators import SeededAgent
from war_agents.user_code.opened_files import OpenedFiles
from war_agents.user_code.process_agent import ProcessAgent
from war_env import Agent, AgentError, ObservationLevel, Rules
from war_env.agent import agent_name
from war_env.match import play_deals
from war_env.observations import OBSERVATION_LEVELS
from war_env.support.seeds import derive
from war_env.support.threads import Heartbeat
from war_experiments.duels.lineup import Lineup, cells_of, charged_to
from war_experiments.duels.tallies import Usage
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
    levels: Sequence[ObservationLevel | None]
    """For each side, what it observed when it was examined. It may see no more here."""
    seconds_left: Sequence[float]
    """For each side, what is left of its time limit."""
    notes_files: bool
    """Whether to note what an agent in this process reads. One in its own process always does."""


@dataclass(frozen=True)
class Played:
    tally: Tally
    usage: Sequence[Usage]
    """For each side."""


def cut(first: int, total: int, sequential: bool) -> Iterator[range]:
    """The chunks from deal `first` on. A run that may stop early begins with small ones."""
    while first < total:
        size = min(max(first // 2, _SMALLEST), _LARGEST) if sequential else _LARGEST
        yield range(first, min(first + size, total))
        first += size


def play_chunk(lineup: Lineup, chunk: Chunk, heartbeat: Heartbeat) -> Played:
    size = math.ceil(len(chunk.deals) / (_MATCHES if chunk.split else 1))
    tally = Tally.empty(chunk.rules.players)
    with lineup.seated(chunk.sides, chunk.seed) as seated:
        agent, opponent = (_ready(each, side, chunk, lineup) for side, each in enumerate(seated))
        for start in range(0, len(chunk.deals), size):
            deals = chunk.deals[start : start + size]
            points, unfinished = play_deals(
                agent, opponent, chunk.rules, chunk.seed, deals, chunk.peek_rate, heartbeat
            )
            tally += Tally.of(chunk.rules.players, deals, points, unfinished)
        return Played(tally, [_usage(agent, 0), _usage(opponent, 1)])


def _ready(agent: Agent, side: int, chunk: Chunk, lineup: Lineup) -> Agent:
    """The agent, with chance that follows from the chunk's place in the duel."""
    seed = derive(chunk.seed, "chance", chunk.deals.start, side)
    with charged_to(side):
        if isinstance(agent, ProcessAgent):
            agent.begin_chunk(seed, chunk.seconds_left[side])
            _check_level(agent, chunk.levels[side])
            return agent
    if getattr(agent, "draws_only_from_rng", False):
        return agent
    return SeededAgent(agent, lineup.generators, seed, OpenedFiles() if chunk.notes_files else None)


def _check_level(agent: Agent, examined: ObservationLevel | None) -> None:
    level = agent.observation_level
    if examined and OBSERVATION_LEVELS.index(level) > OBSERVATION_LEVELS.index(examined):
        raise AgentError(
            f"agent {agent_name(agent)} is barred: it observes {level} in play, but observed "
            f"{examined} when it was first loaded"
        )


def _usage(agent: Agent, side: int) -> Usage:
    if isinstance(agent, ProcessAgent):
        with charged_to(side):
            return Usage(*agent.end_chunk(), cells_of(agent).passed_over)
    if isinstance(agent, SeededAgent) and agent.opened:
        return Usage(files=agent.opened.digests())
    return Usage()


@functools.cache
def compile_now() -> None:
    """Have the kernel compiled here and now, and not by each worker against a clock."""
    play_deals(BASELINES["slot0"], BASELINES["slot0"], Rules(), 0, range(1))
