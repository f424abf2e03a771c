"""Running each of a tournament's agents in a new process for every duel."""

import contextlib
import functools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import TypeGuard

from war_agents.baselines import Baseline
from war_agents.user_code.folders import snapshot_of
from war_agents.user_code.limits import Limits
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import Program, pickled, program_of, single_file_user_modules
from war_env import Agent
from war_env.agent import agent_name
from war_env.support.machine import memory_size, worker_count
from war_experiments.duels.lineup import Lineup, load_seed, loaded


class IsolatedLineup(Lineup):
    """Each worker thread gets separate processes, which are reused for the chunks of one duel.

    A hand-in runs in a copy of its folder. A file or module that was given directly runs in a copy
    of the working folder, unless `in_place` is set.
    """

    def __init__(self, agents: Sequence[Agent], limits: Limits, in_place: bool) -> None:
        super().__init__(agents)
        self.is_serial, self.limits, self._in_place = False, limits, in_place
        self.programs = [_program_for(agent) for agent in agents]
        self._lock = threading.Lock()
        self._idle: list[tuple[object, list[Agent]]] = []
        self._open: set[ProcessAgent] = set()
        self._closed = False
        self._cleanup, self._snapshot = contextlib.ExitStack(), None
        if not in_place and (files := [Path(p.place) for p in self.programs if _is_named_file(p)]):
            self._snapshot = self._cleanup.enter_context(snapshot_of(files))

    def usable_workers(self, workers: int) -> int:
        """Cap the workers, so that each has a core and its full memory limit.

        Otherwise the number of workers would decide who runs into a limit.
        """
        if not any(self.programs):
            return workers
        if math.isfinite(self.limits.memory):
            workers = min(workers, int(0.75 * memory_size() / (self.limits.memory * 1e9)) or 1)
        return min(workers, worker_count(None))

    @contextlib.contextmanager
    def seated(self, sides: Sequence[int], seed: int) -> Iterator[list[Agent]]:
        agents = self._take(sides, seed)
        try:
            yield loaded(agents)
        except BaseException:
            self._end(agents)
            raise
        with self._lock:
            # A worker that ran ahead may finish after `end_duel` has ended its processes.
            if all(agent in self._open for agent in agents if isinstance(agent, ProcessAgent)):
                self._idle.append(((tuple(sides), seed), agents))

    def factory(self) -> Callable[[Sequence[Agent]], Lineup]:
        return functools.partial(IsolatedLineup, limits=self.limits, in_place=self._in_place)

    def end_duel(self) -> None:
        """End all processes: a busy one would slow the next duel."""
        with self._lock:
            running, self._open, self._idle = list(self._open), set(), []
        self._end(running)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self.end_duel()
        self._cleanup.close()

    def _take(self, sides: Sequence[int], seed: int) -> list[Agent]:
        """Reuse this duel's idle agents, or make new ones. End the idle agents of other duels."""
        this_duel = tuple(sides), seed
        with self._lock:
            if self._closed:
                raise CancelledError
            finished = [agents for duel, agents in self._idle if duel != this_duel]
            self._idle = [(duel, agents) for duel, agents in self._idle if duel == this_duel]
            if self._idle:
                taken = self._idle.pop()[1]
            else:
                taken = [self._new(index, load_seed(seed, n)) for n, index in enumerate(sides)]
        for agents in finished:
            self._end(agents)
        return taken

    def _new(self, index: int, seed: int) -> Agent:
        if (program := self.programs[index]) is None:
            return self.agents[index]
        snapshot = self._snapshot if _is_named_file(program) else None
        agent = ProcessAgent(program, self.limits, True, seed, reloads=True, snapshot=snapshot)
        self._open.add(agent)
        return agent

    def _end(self, agents: Sequence[Agent]) -> None:
        for agent in agents:
            if isinstance(agent, ProcessAgent):
                agent.close()
                with self._lock:
                    self._open.discard(agent)


def _is_named_file(program: Program | None) -> TypeGuard[Program]:
    if program is None or program.fault or program.folder:
        return False
    return program.kind in ("script", "notebook", "module")


def _program_for(agent: Agent) -> Program | None:
    """None for a baseline, which is trusted and plays in this process."""
    if isinstance(agent, Baseline):
        return None
    if program := program_of(agent):
        return program
    # Pickle the user's modules by value if possible, to keep state such as a filled-in table.
    for by_value in (single_file_user_modules(), ()):
        try:
            return Program("object", agent_name(agent), "", pickled(agent, by_value), "")
        except Exception as error:
            fault = f"it cannot be pickled: {error}"
    return Program("object", agent_name(agent), "", b"", "", fault=fault)
