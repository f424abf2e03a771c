"""Running agents in processes of their own, so that one that hangs or exits harms no other.

This guards against accidents. It is no sandbox: an agent runs with the user's rights.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from typing import IO, Any

import cloudpickle

from war_agents.baselines import Baseline
from war_env import Agent, AgentError, ObservationLevel
from war_env._support.threads import Heartbeat
from war_env.agent import agent_name
from war_experiments.running.chunks import Chunk
from war_experiments.running.identity import identity
from war_experiments.stats.intervals import Tally

# Where forking is safe, a fresh process takes milliseconds and not a second.
FORKS = sys.platform == "linux"


class AgentFailure(AgentError):
    """One side of a duel failed: 0 is the agent, and 1 the opponent."""

    def __init__(self, message: str, side: int) -> None:
        super().__init__(message)
        self.side = side

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentFailure, (str(self), self.side)


def play_isolated(timeout: float, chunk: Chunk, heartbeat: Heartbeat) -> Tally:
    """`play_chunk`, with `timeout` seconds for each call of an agent."""
    tally: Tally = _ask(chunk, (chunk.agent, chunk.opponent), timeout, heartbeat)
    return tally


def level_of(timeout: float, agent: Agent, heartbeat: Heartbeat) -> ObservationLevel | AgentFailure:
    """Load an agent, and return its observation level or why it failed."""
    try:
        level: ObservationLevel = _ask(agent, (agent,), timeout, heartbeat)
    except AgentFailure as failure:
        return failure
    return level


def dismiss_idle_processes() -> None:
    with contextlib.suppress(IndexError):
        while True:
            _IDLE.pop().stop()


def _ask(job: Chunk | Agent, agents: Sequence[Agent], timeout: float, heartbeat: Heartbeat) -> Any:
    try:
        process = _IDLE.pop()
    except IndexError:
        process = _Process()
    try:
        process.admit({identity(agent) for agent in agents if not isinstance(agent, Baseline)})
        answer = process.ask(job, [agent_name(agent) for agent in agents], timeout, heartbeat)
    except BaseException:
        process.stop()
        raise
    _IDLE.append(process)
    if isinstance(answer, Exception):
        raise answer
    return answer


class _Process:
    """A running `war_experiments.running.agent_host`, which says what it sends."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "war_experiments.running.agent_host"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for this process to handle.
        )
        self._tenants: set[str] = set()
        self._ready = False
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        arguments = (self._process.stdout, self._messages)
        threading.Thread(target=_listen, args=arguments, daemon=True).start()

    def admit(self, agents: set[str]) -> None:
        """Start afresh if any other user's agent has run here: it may have changed anything."""
        if not self._tenants <= agents:
            if FORKS:
                self._send(None)
                self._ready = False
            else:
                self.stop()
                self._start()
        self._tenants = agents

    def ask(self, job: Any, names: list[str], timeout: float, heartbeat: Heartbeat) -> Any:
        try:
            request = sys.path, cloudpickle.dumps(job)
        except (TypeError, pickle.PicklingError) as error:
            raise AgentFailure(f"agent {names[0]} cannot be pickled: {error}", 0) from None
        if self._ready:
            self._send(request)
        side, deadline = None, None
        while True:
            heartbeat()
            try:
                kind, content = self._messages.get(timeout=0.05)
            except queue.Empty:
                if side is not None and deadline is not None and time.monotonic() > deadline:
                    late = f"agent {names[side]} gave no answer within {timeout:g} s"
                    raise AgentFailure(late, side) from None
                continue
            if kind == "ready" and not self._ready:
                self._ready = True
                self._send(request)
            elif kind == "calling":
                side, deadline = content, time.monotonic() + timeout
            elif kind == "returned":
                deadline = None
            elif kind == "answer":
                return content
            elif side is None:
                raise ChildProcessError("the process that runs agents ended before it ran one")
            else:
                status = content if kind == "ready" else self._process.wait()
                raise AgentFailure(f"agent {names[side]} exited with status {status}", side)

    def stop(self) -> None:
        if FORKS and self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)  # The group is the session made above.
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            assert self._process.stdin is not None
            self._process.stdin.close()

    def _send(self, message: Any) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()


def _listen(pipe: IO[bytes], messages: queue.SimpleQueue[tuple[str, Any]]) -> None:
    with pipe, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))
    messages.put(("ended", None))


_IDLE: list[_Process] = []
