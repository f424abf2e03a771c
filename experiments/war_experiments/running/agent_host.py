"""The process that `isolation.py` runs agents in.

It reads pickled jobs from stdin, and writes pickled pairs to stdout: ("ready", status) when it has
started, ("calling", side) and ("returned", None) around each call of an agent, and ("answer",
value or exception) after each job. Where it forks, the job None has it start afresh, as does any
other end of the fork; `status` is then that fork's exit status.
"""

import contextlib
import dataclasses
import os
import pickle
import queue
import sys
import threading
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from war_agents import make_agent
from war_agents.loading import StoredAgent
from war_env import Act, Agent, AgentError, Rules
from war_env._support.extras import require
from war_env.agent import agent_name
from war_experiments.output.names import plain
from war_experiments.running.chunks import Chunk, compile_now, play_chunk
from war_experiments.running.isolation import FORKS, AgentFailure


class _Line:
    """The pipes to the parent, moved out of the way of agents that print or ask for input."""

    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        self.jobs: queue.SimpleQueue[tuple[list[str], bytes]] = queue.SimpleQueue()
        self.last_called = 0

    def send(self, kind: str, content: Any) -> None:
        self._out.write(pickle.dumps((kind, content)))
        self._out.flush()

    @contextlib.contextmanager
    def calling(self, side: int) -> Iterator[None]:
        self.last_called = side
        self.send("calling", side)
        yield
        self.send("returned", None)

    def listen(self) -> None:
        """On a thread of its own, so that the parent's end stops even an agent that hangs."""
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while job := pickle.load(self._in):
                self.jobs.put(job)
        os._exit(0)


class _Timed:
    """An agent whose every call the parent hears of."""

    def __init__(self, agent: Agent, side: int, line: _Line) -> None:
        self._side, self._line, self.name = side, line, agent_name(agent)
        if isinstance(agent, StoredAgent) and agent.is_model:
            require("stable_baselines3", "train")  # Its slow import is not the model's fault.
        with line.calling(side):
            self._agent = make_agent(agent)
            self.observation_level, self.step_unit = agent.observation_level, agent.step_unit

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        timed = self._line.calling(self._side)
        return timed(timed(self._agent.start)(rules, num_games, rng))


def _answer(job: Chunk | Agent, line: _Line) -> Any:
    try:
        if not isinstance(job, Chunk):
            return _Timed(job, 0, line).observation_level
        agent, opponent = _Timed(job.agent, 0, line), _Timed(job.opponent, 1, line)
        return play_chunk(dataclasses.replace(job, agent=agent, opponent=opponent))
    except AgentError as error:
        return AgentFailure(str(error), line.last_called)
    except ImportError as error:
        return error


def _serve() -> None:
    line = _Line()
    warnings.showwarning = lambda text, *_: print(f"warning: {plain(text)}", file=sys.stderr)
    compile_now()
    with contextlib.suppress(BrokenPipeError):  # The parent has gone.
        line.send("ready", 0)
        while FORKS and (fork := os.fork()):
            line.send("ready", os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))
        _work(line)
    os._exit(0)


def _work(line: _Line) -> None:
    threading.Thread(target=line.listen, daemon=True).start()
    while True:
        sys.path[:], job = line.jobs.get()
        line.send("answer", _answer(pickle.loads(job), line))


if __name__ == "__main__":
    _serve()
