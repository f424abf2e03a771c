"""The process that `isolation.py` runs agents in.

It reads pickled requests from stdin: `sys.path`, the pickled entrants (the first time only)
and a job. It writes pickled pairs to stdout: ("ready", status) when it has started, ("calling",
side) and ("returned", None) around each call of an agent, ("warning", text), ("answer", value or
exception) after each job, and ("fault", traceback) for an error of our own. Where it forks, the
request None has it start afresh, as does any other end of the fork; `status` is then that fork's.
"""

import contextlib
import functools
import os
import pickle
import queue
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import war_agents
from war_agents.loading import StoredAgent
from war_env import Act, Agent, AgentError, Rules
from war_env._support.extras import require
from war_env.agent import agent_name, describe_failure
from war_experiments.running.chunks import Chunk, compile_now, play_between
from war_experiments.running.isolation import FORKS, AgentFailure, Examination
from war_experiments.running.marks import Entrant, Examined


class _Line:
    """The pipes to the parent, moved out of the way of agents that print or ask for input."""

    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        self.requests: queue.SimpleQueue[tuple[list[str], list[bytes], Any]] = queue.SimpleQueue()
        self.last_called = 0

    def send(self, kind: str, content: Any) -> None:
        self._out.write(pickle.dumps((kind, content)))
        self._out.flush()

    def show_warning(self, message: Any, category: Any, filename: str, *_: Any, **__: Any) -> None:
        """Pass on what war-env says of an agent, but not what the agent says."""
        if Path(filename).parent == Path(war_agents.__file__).parent:
            self.send("warning", str(message))

    @contextlib.contextmanager
    def calling(self, side: int) -> Iterator[None]:
        self.last_called = side
        self.send("calling", side)
        try:
            yield
        finally:
            self.send("returned", None)

    def listen(self) -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while request := pickle.load(self._in):
                self.requests.put(request)
        os._exit(0)


class _Timed:
    """An agent whose every call the parent hears of."""

    def __init__(self, line: _Line, side: int, agent: Agent) -> None:
        self._side, self._line, self.name = side, line, agent_name(agent)
        self.is_model = isinstance(agent, StoredAgent) and agent.is_model
        if self.is_model:
            require("stable_baselines3", "train")  # Its slow import is not the model's fault.
        with line.calling(side):
            self._agent = war_agents.make_agent(agent)
            self.observation_level, self.step_unit = agent.observation_level, agent.step_unit

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        timed = self._line.calling(self._side)
        act = timed(self._agent.start)(rules, num_games, rng)
        return timed(act) if callable(act) else act


def _unpickled(line: _Line, side: int, content: bytes) -> Entrant:
    with line.calling(side):
        try:
            entrant: Entrant = pickle.loads(content)
        except Exception as error:
            raise AgentError(f"unpickling the agent raised {describe_failure(error)}") from None
    return entrant


def _answer(entrants: list[Entrant], job: Chunk | Examination, line: _Line) -> Any:
    loads = [functools.partial(_Timed, line, side) for side in range(len(entrants))]
    agents: list[Any] = [own.ready(job.rules, loads[side]) for side, own in enumerate(entrants)]
    if isinstance(job, Chunk):
        return play_between(agents[0], agents[1], job)
    if agents[0].is_model:  # So that its warnings come from here, and not on a cluster's worker.
        with contextlib.suppress(AgentError):
            agents[0].start(job.rules, 1, np.random.default_rng(0))
    found = Examined.of(entrants[0].agent, job.rules, job.marked, loads[0])
    return agents[0].observation_level, found


def _work(line: _Line) -> None:
    threading.Thread(target=line.listen, daemon=True).start()
    pickles: list[bytes] = []
    entrants: list[Entrant] = []
    while True:
        sys.path[:], sent, job = line.requests.get()
        pickles = pickles or sent
        try:
            entrants = entrants or [_unpickled(line, *own) for own in enumerate(pickles)]
            answer = _answer(entrants, job, line)
        except AgentError as error:
            answer = AgentFailure(str(error), line.last_called, error.view)
        except ImportError as error:
            answer = error
        line.send("answer", answer)


def _serve() -> None:
    line = _Line()
    warnings.showwarning = line.show_warning
    with contextlib.suppress(OSError):  # The parent has gone.
        try:
            compile_now()
            line.send("ready", 0)
            while FORKS and (fork := os.fork()):
                line.send("ready", os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))
            _work(line)
        except Exception:
            line.send("fault", traceback.format_exc())
    os._exit(1)


if __name__ == "__main__":
    _serve()
