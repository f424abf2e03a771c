"""What a run must know about an agent before the agent plays."""

import contextlib
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from war_agents.baselines import BASELINES
from war_agents.loading import trained_on
from war_agents.starts import Call, starts_may_differ
from war_agents.user_code.generators import BorrowedGenerators
from war_agents.user_code.hosting import NamedAgent, has_own_start
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.source import CellsNotRun
from war_env import Act, Agent, AgentError, ObservationLevel, Rules
from war_env.match import play_deals
from war_env.settings import Settings

_SAMPLE_DEALS, _MAX_CALLS = 4, 100


@dataclass(frozen=True)
class AgentInfo:
    """If the agent cannot be loaded, only `failure` is set."""

    observation_level: ObservationLevel | None = None
    correlates_games: bool = False
    """Whether the games of one `start` may be correlated, as when `start` draws a slot."""
    cells: CellsNotRun = field(default_factory=CellsNotRun)
    trained_on: Settings | None = None
    failure: AgentError | None = None


def inspect_agent(agent: Agent, rules: Rules, generators: BorrowedGenerators) -> AgentInfo:
    correlates_games = _correlates_games(agent, rules, generators)
    if isinstance(agent, ProcessAgent):
        loaded = agent.load()
        return AgentInfo(
            loaded.observation_level, correlates_games, loaded.cells, loaded.trained_on
        )
    return AgentInfo(agent.observation_level, correlates_games, trained_on=trained_on(agent))


def _correlates_games(agent: Agent, rules: Rules, generators: BorrowedGenerators) -> bool:
    num_games = _SAMPLE_DEALS * rules.players
    if isinstance(agent, ProcessAgent):
        if not agent.load().has_own_start:
            return False
        return agent.apply(starts_may_differ, rules, num_games, _sample_calls(agent, rules))
    agent = agent.agent if isinstance(agent, NamedAgent) else agent
    if not has_own_start(agent):
        return False
    with generators.seeded(0):
        return starts_may_differ(agent, rules, num_games, _sample_calls(agent, rules))


def _sample_calls(agent: Agent, rules: Rules) -> list[Call]:
    """The first calls of `act` in a few deals, at the agent's observation level and step unit."""
    calls: list[Call] = []

    class Sampler:
        observation_level, step_unit = agent.observation_level, agent.step_unit

        def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
            def act(observations: Any, game_ids: Any, first: Any) -> Any:
                calls.append((observations, game_ids, first))
                return np.zeros(len(game_ids), np.int64)

            return act

    def stop_when_enough() -> None:
        if len(calls) >= _MAX_CALLS:
            raise CancelledError

    with contextlib.suppress(CancelledError):
        deals = range(_SAMPLE_DEALS)
        play_deals(Sampler(), BASELINES["slot0"], rules, 0, deals, 0.5, stop_when_enough)
    return calls
