"""The agents of a run, and how a worker gets hold of them."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeGuard

from war_agents.user_code.generators import BorrowedGenerators
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import program_of
from war_env import Agent, AgentError
from war_env.agent import agent_name
from war_env.support.seeds import derive


class Lineup:
    """Agents that all workers share. A tournament's subclass gives each worker new processes."""

    def __init__(self, agents: Sequence[Agent]) -> None:
        self.agents = list(agents)
        self.names = list(map(agent_name, agents))
        self.programs = [program_of(agent) for agent in agents]
        self.generators = BorrowedGenerators()
        self.tracks_files = False
        """Whether to record the files that agents read in this process. A child always does."""
        self.is_serial = any(map(_is_serial, agents))
        """Whether these agents can play only one job at a time."""
        self._in_use = threading.Lock() if self.is_serial else contextlib.nullcontext()

    def usable_workers(self, workers: int) -> int:
        return workers

    def most_replicas(self) -> int:
        """How many replicas of a serial lineup may play beside it."""
        if not all(isinstance(a, ProcessAgent) or draws_only_from_rng(a) for a in self.agents):
            return 0  # A user's agent in this process may keep notes from one chunk to the next.
        return min(agent.most_replicas() for agent in self.agents if _is_serial(agent))

    @contextlib.contextmanager
    def replica(self) -> Iterator["Lineup"]:
        """A lineup in which each program has a process of its own, not yet started."""
        agents = [agent.replica() if _is_serial(agent) else agent for agent in self.agents]
        replica = Lineup(agents)
        replica.generators, replica.tracks_files = self.generators, self.tracks_files
        try:
            yield replica
        finally:
            for agent in filter(_is_serial, agents):
                agent.close()

    @contextlib.contextmanager
    def seated(self, sides: Sequence[int], seed: int) -> Iterator[list[Agent]]:
        """The agents at these indices, loaded, for one job of the duel that has this seed."""
        with self._in_use:
            yield loaded([self.agents[side] for side in sides])

    def factory(self) -> Callable[[Sequence[Agent]], "Lineup"]:
        """A function that a cluster's worker calls to rebuild this lineup from its agents."""
        return Lineup

    def end_duel(self) -> None:
        """End any processes that `seated` has started."""

    def close(self) -> None:
        self.generators.close()


def _is_serial(agent: Agent) -> TypeGuard[ProcessAgent]:
    """A program's variables and generators are shared by all the games that its process plays."""
    return isinstance(agent, ProcessAgent) and agent.program.kind != "model"


def draws_only_from_rng(agent: Agent) -> bool:
    """True of war-env's own agents, whose state is all in what `start` returns."""
    return getattr(agent, "draws_only_from_rng", False)


def load_seed(duel_seed: int, side: int) -> int:
    """The seed under which a program loads. It is the same in a duel and in a tournament's row."""
    return derive(duel_seed, "load", side)


def loaded(agents: list[Agent]) -> list[Agent]:
    """The same agents, after running the program of each."""
    for side, agent in enumerate(agents):
        if isinstance(agent, ProcessAgent):
            with charged_to(side):
                agent.load()
    return agents


@contextlib.contextmanager
def charged_to(side: int) -> Iterator[None]:
    """Mark any `AgentError` as the failure of this side."""
    try:
        yield
    except AgentError as error:
        error.side = side
        raise


def failure_of(agent: Agent, side: int, cause: str) -> AgentError:
    error = AgentError(f"agent {agent_name(agent)} {cause}")
    error.side = side
    return error
