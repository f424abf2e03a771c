"""The agents of a run."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence

from war_agents.user_code.generators import BorrowedGenerators
from war_agents.user_code.limits import Limits
from war_agents.user_code.loader import CellsNotRun
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import program_of
from war_env import Agent, AgentError
from war_env.agent import agent_name
from war_env.support.seeds import derive


class Lineup:
    """Agents that play as they are. A tournament's subclass gives each duel processes of its own.

    A job names its agents by their places in `agents`, which are its `sides`.
    """

    def __init__(self, agents: Sequence[Agent]) -> None:
        self.agents = list(agents)
        self.names = list(map(agent_name, agents))
        self.programs = [program_of(agent) for agent in agents]
        self.limits, self.generators = Limits(), BorrowedGenerators()
        # A program's values and generators are shared by all that its process plays.
        self._takes_turns = any(
            isinstance(agent, ProcessAgent) and agent.program.kind != "model" for agent in agents
        )
        self._turn = threading.Lock() if self._takes_turns else contextlib.nullcontext()

    def usable_workers(self, workers: int) -> int:
        return 1 if self._takes_turns else workers

    @contextlib.contextmanager
    def seated(self, sides: Sequence[int], seed: int) -> Iterator[list[Agent]]:
        """These agents, ready for one job of the duel with this seed. Any thread may ask."""
        with self._turn:
            yield loaded([self.agents[side] for side in sides])

    def maker(self) -> Callable[[Sequence[Agent]], "Lineup"]:
        """What makes a lineup like this one from its agents, on another machine."""
        return Lineup

    def end_duel(self) -> None:
        """End whatever `seated` has started so far."""

    def close(self) -> None:
        self.generators.close()


def load_seed(duel_seed: int, side: int) -> int:
    """For what a program draws as it loads. It is the same in a duel and in a tournament's row."""
    return derive(duel_seed, "load", side)


def loaded(agents: list[Agent]) -> list[Agent]:
    """The agents, each with its program run."""
    for side, agent in enumerate(agents):
        if isinstance(agent, ProcessAgent):
            with charged_to(side):
                agent.load()
    return agents


@contextlib.contextmanager
def charged_to(side: int) -> Iterator[None]:
    try:
        yield
    except AgentError as error:
        error.side = side
        raise


def cells_of(agent: Agent) -> CellsNotRun:
    return agent.load().cells if isinstance(agent, ProcessAgent) else CellsNotRun()
