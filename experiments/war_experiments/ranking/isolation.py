"""A tournament's agents: in each duel, each has a new process to itself."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError

from war_agents.baselines import Baseline
from war_agents.user_code.process_agent import Limits, ProcessAgent
from war_agents.user_code.program import Program, pickled, program_of, users_loose_modules
from war_env import Agent
from war_env.agent import agent_name
from war_experiments.running.lineup import Lineup, loaded


class IsolatedLineup(Lineup):
    """Each thread that plays a duel gets processes of its own, and keeps them for its chunks."""

    def __init__(self, agents: Sequence[Agent], limits: Limits) -> None:
        super().__init__(agents)
        self._limits = limits
        self.programs = [_program_for(agent) for agent in agents]
        self._lock = threading.Lock()
        self._idle: list[tuple[Sequence[int], list[Agent]]] = []
        self._open: set[ProcessAgent] = set()
        self._closed = False

    @contextlib.contextmanager
    def seated(self, sides: Sequence[int]) -> Iterator[list[Agent]]:
        agents = self._take(sides)
        try:
            yield loaded(agents)
        except BaseException:
            self._end(agents)
            raise
        with self._lock:
            self._idle.append((sides, agents))

    def maker(self) -> Callable[[Sequence[Agent]], Lineup]:
        return functools.partial(IsolatedLineup, limits=self._limits)

    def close(self) -> None:
        with self._lock:
            self._closed, running = True, list(self._open)
        self._end(running)

    def _take(self, sides: Sequence[int]) -> list[Agent]:
        """This duel's idle agents, or new ones. Those of earlier duels are ended."""
        with self._lock:
            if self._closed:
                raise CancelledError
            finished = [agents for duel, agents in self._idle if duel != sides]
            self._idle = [(duel, agents) for duel, agents in self._idle if duel == sides]
            taken = self._idle.pop()[1] if self._idle else [self._new(side) for side in sides]
        for agents in finished:
            self._end(agents)
        return taken

    def _new(self, index: int) -> Agent:
        if (program := self.programs[index]) is None:
            return self.agents[index]
        agent = ProcessAgent(program, self._limits, quiet=True)
        self._open.add(agent)
        return agent

    def _end(self, agents: Sequence[Agent]) -> None:
        for agent in agents:
            if isinstance(agent, ProcessAgent):
                agent.close()
                with self._lock:
                    self._open.discard(agent)


def _program_for(agent: Agent) -> Program | None:
    """None for a baseline, which is ours and plays in this process."""
    if isinstance(agent, Baseline):
        return None
    if program := program_of(agent):
        return program
    # Modules go by value if they can, so that a table which the caller has filled goes along.
    for by_value in (users_loose_modules(), ()):
        try:
            return Program("object", agent_name(agent), "", pickled(agent, by_value), "")
        except Exception as error:
            fault = f"it cannot be pickled: {error}"
    return Program("object", agent_name(agent), "", b"", "", fault=fault)
