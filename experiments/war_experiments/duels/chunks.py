"""The jobs that a run gives its workers: playing a chunk of deals, and inspecting an agent.

The chunks are fixed beforehand and seeded by their first deal, so any worker may play any chunk.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from war_agents.baselines import BASELINES
from war_agents.inspection import AgentInfo, inspect_agent
from war_agents.user_code.generators import SeededAgent
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.usage import Usage
from war_env import Agent, AgentError, Rules
from war_env.match import play_deals
from war_env.support.seeds import derive
from war_env.support.threads import Heartbeat
from war_experiments.duels.lineup import Lineup, charged_to, draws_only_from_rng
from war_experiments.duels.plan import Plan
from war_experiments.stats.tally import Tally

_SMALLEST, _LARGEST = 64, 32_768


@dataclass(frozen=True)
class Job:
    sides: tuple[int, ...]
    """The agents that the job needs, by their indices in the lineup."""
    plan: Plan


@dataclass(frozen=True)
class Chunk(Job):
    deals: range
    matches: int
    """How many times the agents are started, each time for an equal share of the deals."""
    earlier_usage: Sequence[Usage]
    """For each side, in the duel's earlier chunks."""


@dataclass(frozen=True)
class Played:
    tally: Tally
    usage: Sequence[Usage]
    """For each side."""


def cut(first: int, total: int, sequential: bool) -> Iterator[range]:
    """The chunks from deal `first` on. A run that may stop early begins with small chunks."""
    while first < total:
        size = min(max(first // 2, _SMALLEST), _LARGEST) if sequential else _LARGEST
        yield range(first, min(first + size, total))
        first += size


def play_chunk(lineup: Lineup, chunk: Chunk, heartbeat: Heartbeat) -> Played:
    plan = chunk.plan
    size = math.ceil(len(chunk.deals) / chunk.matches)
    tally = Tally.empty(plan.rules.players)
    with lineup.seated(chunk.sides, plan.seed) as seated:
        agent, opponent = (_seeded(each, side, chunk, lineup) for side, each in enumerate(seated))
        for start in range(0, len(chunk.deals), size):
            deals = chunk.deals[start : start + size]
            points, unfinished = play_deals(
                agent, opponent, plan.rules, plan.seed, deals, plan.peek_rate, heartbeat
            )
            tally += Tally.of(plan.rules.players, deals, points, unfinished)
        return Played(tally, [_usage(agent, 0), _usage(opponent, 1)])


def inspect_one(lineup: Lineup, job: Job, heartbeat: Heartbeat) -> AgentInfo:
    try:
        with lineup.seated(job.sides, job.plan.seed) as (agent,):
            return inspect_agent(agent, job.plan.rules, lineup.generators)
    except AgentError as failure:
        return AgentInfo(failure=failure)


@functools.cache
def compile_now() -> None:
    """Compile the kernel before the workers start, so that no agent's time limit pays for it."""
    play_deals(BASELINES["slot0"], BASELINES["slot0"], Rules(), 0, range(1))


def _seeded(agent: Agent, side: int, chunk: Chunk, lineup: Lineup) -> Agent:
    """The agent, with its global random generators seeded for this chunk."""
    seed = derive(chunk.plan.seed, "chance", chunk.deals.start, side)
    if isinstance(agent, ProcessAgent):
        with charged_to(side):
            agent.begin_chunk(seed, chunk.earlier_usage[side].seconds)
        return agent
    if draws_only_from_rng(agent):
        return agent
    return SeededAgent(agent, lineup.generators, seed, lineup.tracks_files)


def _usage(agent: Agent, side: int) -> Usage:
    with charged_to(side):
        return agent.end_chunk() if isinstance(agent, ProcessAgent | SeededAgent) else Usage()
