"""Running agents in processes of their own, so that one that hangs or exits harms no other.

This guards against accidents. It is no sandbox: an agent runs with the user's rights.
"""

import contextlib
import math
import os
import pickle
import queue
import sys
import threading
import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Any

from war_agents.baselines import Baseline
from war_env import AgentError, ObservationLevel, Rules, View
from war_env._support.threads import Heartbeat
from war_env.agent import agent_name
from war_experiments.running.chunks import Chunk
from war_experiments.running.leash import start_leashed
from war_experiments.running.marks import Entrant, Examined
from war_experiments.stats.tally import Tally

# Where forking is safe, a fresh process takes milliseconds and not a second.
FORKS = sys.platform == "linux" and hasattr(os, "fork")


class AgentFailure(AgentError):
    """One side of a duel failed: 0 is the agent, and 1 the opponent."""

    def __init__(self, message: str, side: int, view: View | None = None) -> None:
        super().__init__(message)
        self.side, self.view = side, view

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentFailure, (str(self), self.side, self.view)


@dataclass(frozen=True)
class Examination:
    """The job of loading one entrant, and of taking its mark if that is wanted."""

    sides: tuple[int]
    rules: Rules
    marked: bool


@dataclass(frozen=True)
class Limits:
    timeout: float
    """Seconds for each call of an agent."""
    time_limit: float = math.inf
    """Seconds for a whole duel, from when it `began` by the wall clock."""
    began: float = 0.0


def play_isolated(
    limits: Limits, entrants: Sequence[Entrant], chunk: Chunk, heartbeat: Heartbeat
) -> Tally:
    """`play_chunk`, within the limits."""
    tally: Tally = _ask(limits, entrants, chunk, heartbeat)
    return tally


def examine(
    limits: Limits, entrants: Sequence[Entrant], job: Examination, heartbeat: Heartbeat
) -> tuple[ObservationLevel, Examined] | AgentFailure:
    """An agent's observation level and what else was found, or why it failed."""
    try:
        found: tuple[ObservationLevel, Examined] = _ask(limits, entrants, job, heartbeat)
    except AgentFailure as failure:
        return failure
    return found


def dismiss_idle_processes() -> None:
    with contextlib.suppress(IndexError):
        while True:
            _IDLE.pop().stop()


def _ask(
    limits: Limits, entrants: Sequence[Entrant], job: Chunk | Examination, heartbeat: Heartbeat
) -> Any:
    heartbeat()
    try:
        process = _IDLE.pop()
    except IndexError:
        process = _Process()
    try:
        answer = process.ask([entrants[side] for side in job.sides], job, limits, heartbeat)
    except BaseException:
        process.stop()
        raise
    _IDLE.append(process)
    try:
        heartbeat()
    except BaseException:  # The run is over, and may already have dismissed the others.
        dismiss_idle_processes()
        raise
    if isinstance(answer, Exception):
        raise answer
    return answer


class _Process:
    """A running `agent_host.py`, which says what it is sent and what it sends."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        command = [sys.executable, "-P", "-m", "war_experiments.running.agent_host"]
        self._process, self._end = start_leashed(command)
        self._tenants: list[Entrant] = []
        self._ready = False
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        arguments = (self._process.stdout, self._messages)
        threading.Thread(target=_listen, args=arguments, daemon=True).start()

    def ask(self, sides: list[Entrant], job: Any, limits: Limits, heartbeat: Heartbeat) -> Any:
        request = sys.path, self._admit(sides), job
        if self._ready:
            self._send(request)
        side, called = None, None
        while True:
            heartbeat()
            if side is not None:
                self._hold_to(limits, side, 0.0 if called is None else time.monotonic() - called)
            try:
                kind, content = self._messages.get(timeout=0.05)
            except queue.Empty:
                continue
            if kind == "ready" and not self._ready:
                self._ready = True
                self._send(request)
            elif kind == "calling":
                side, called = content, time.monotonic()
            elif kind == "returned" and side is not None and called is not None:
                self._spent[side] += time.monotonic() - called
                called = None
            elif kind == "warning":
                warnings.warn(content, stacklevel=1)
            elif kind == "answer":
                return content
            elif kind == "fault":
                raise RuntimeError(f"the process that runs agents failed:\n{content}")
            elif side is None:
                raise ChildProcessError("the process that runs agents ended before it ran one")
            else:
                status = content if kind == "ready" else self._process.wait()
                raise _failure(sides, side, f"exited with status {status}")

    def _hold_to(self, limits: Limits, side: int, in_call: float) -> None:
        sides = self._tenants
        if in_call > limits.timeout and self._messages.empty():
            raise _failure(sides, side, f"gave no answer within {limits.timeout:g} s")
        if time.time() > limits.began + limits.time_limit:
            spent = [own + in_call * (place == side) for place, own in enumerate(self._spent)]
            # A baseline is never the slow one.
            slow = max(
                range(len(sides)),
                key=lambda at: (not isinstance(sides[at].agent, Baseline), spent[at]),
            )
            raise _failure(sides, slow, f"did not finish its duel within {limits.time_limit:g} s")

    def _admit(self, sides: list[Entrant]) -> list[bytes]:
        """Start afresh for another duel, since agents may change anything. Return what to send."""
        if list(map(id, sides)) == list(map(id, self._tenants)):
            return []
        if self._tenants and FORKS:
            self._send(None)
            self._ready = False
        elif self._tenants:
            self.stop()
            self._start()
        self._tenants, self._spent, pickles = sides, [0.0] * len(sides), []
        for side, entrant in enumerate(sides):
            try:
                pickles.append(entrant.pickled())
            except AgentError as error:
                raise AgentFailure(str(error), side) from None
        return pickles

    def stop(self) -> None:
        self._end()
        self._process.wait()
        with contextlib.suppress(OSError):
            assert self._process.stdin is not None
            self._process.stdin.close()

    def _send(self, message: Any) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):  # It has ended, and `_listen` says so.
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()


def _failure(sides: list[Entrant], side: int, cause: str) -> AgentFailure:
    return AgentFailure(f"agent {agent_name(sides[side].agent)} {cause}", side)


def _listen(pipe: IO[bytes], messages: queue.SimpleQueue[tuple[str, Any]]) -> None:
    with pipe, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))
    messages.put(("ended", None))


_IDLE: list[_Process] = []
