"""The agents of a run."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from war_agents.user_code.loader import CellsNotRun
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import program_of
from war_env import Agent, AgentError


class Lineup:
    """Agents that play as they are. A tournament's subclass gives each duel processes of its own.

    A job names its agents by their places in `agents`, which are its `sides`.
    """

    def __init__(self, agents: Sequence[Agent]) -> None:
        self.agents = list(agents)
        self.programs = [program_of(agent) for agent in agents]

    @contextlib.contextmanager
    def seated(self, sides: Sequence[int]) -> Iterator[list[Agent]]:
        """These agents, ready for one job. Several threads may ask at once."""
        yield loaded([self.agents[side] for side in sides])

    def maker(self) -> Callable[[Sequence[Agent]], "Lineup"]:
        """What makes a lineup like this one from its agents, on another machine."""
        return Lineup

    def close(self) -> None:
        """End whatever `seated` has started."""


def loaded(agents: list[Agent]) -> list[Agent]:
    """The agents, each with its program run. A failure tells the place of its agent."""
    for side, agent in enumerate(agents):
        try:
            if isinstance(agent, ProcessAgent):
                agent.load()
        except AgentError as error:
            error.side = side
            raise
    return agents


def cells_of(agent: Agent) -> CellsNotRun:
    return agent.load().cells if isinstance(agent, ProcessAgent) else CellsNotRun()
