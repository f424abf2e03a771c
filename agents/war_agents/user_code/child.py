"""A process for one user's code, and calls into it. `serving.py` is the other end."""

import contextlib
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from war_agents.user_code import fork_server, serving
from war_agents.user_code.folders import WorkingCopy
from war_agents.user_code.offspring import Offspring
from war_agents.user_code.process_group import ProcessGroup, python_command, python_variables

Answer = TypeVar("Answer")

_SECONDS_TO_EXIT = 2


class ChildEnded(Exception):
    """The process exited, or was ended for taking too long. The message says which."""


class ChildTimedOut(ChildEnded):
    """A call took too long, and the process was ended."""


class ChildFault(RuntimeError):
    """A call raised an exception that nothing was ready for. Its argument tells it in one line."""


class Child:
    """A new process, which ends at `close`, or else with this one.

    Args:
        copy: Where it works; None for this process's working folder.
        variables: Environment variables for it, on top of this process's.
        modules: What it imports before the first call's clock runs.
        quiet: Whether what it prints is dropped. Otherwise that goes to this process's stderr.
        may_fork: Whether it may be a fork, which is quick to start. A fork has imported NumPy
            before it gets its variables.
    """

    def __init__(
        self,
        copy: WorkingCopy | None = None,
        variables: Mapping[str, str] | None = None,
        modules: tuple[str, ...] = (),
        *,
        quiet: bool = True,
        may_fork: bool = True,
    ) -> None:
        self.offspring = Offspring()
        environment = {**python_variables(), "MPLBACKEND": "Agg", **(variables or {})}
        environment |= self.offspring.variables
        self._process: ProcessGroup | fork_server.Fork
        with open(os.devnull, "wb") as nowhere:
            stderr = nowhere.fileno() if quiet else 2
            if may_fork and fork_server.AVAILABLE:
                self._process = fork_server.Fork(modules, stderr)
            else:
                self._process = ProcessGroup(
                    python_command(serving.__name__, "serve()"),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    env=environment,
                )
        self.step: Any = None
        """The name of the latest step that the child began."""
        self.seconds = 0.0
        """How long the latest call took there, without its way through the pipes."""
        self.closed = threading.Event()
        self.ended_because: str | None = None
        self._owner, self._settled = os.getpid(), False
        self._calling, self._closing = threading.Lock(), threading.Lock()
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        folder = str(copy.working_folder) if copy else os.getcwd()
        linked_copy = str(copy.root) if copy and copy.snapshot.mirrored else None
        surroundings = folder, environment, _search_path(copy), modules, linked_copy
        self._send((serving.settle_in, surroundings))

    @property
    def is_open(self) -> bool:
        """Whether it takes calls. In a fork of the process that started it, it does not."""
        return not self.closed.is_set() and self._owner == os.getpid()

    def call(
        self, function: Callable[..., Answer], *arguments: Any, timeout: float = math.inf
    ) -> Answer:
        """Call one of our functions there. If it takes longer than `timeout`, end the process."""
        if not self.is_open:
            raise ChildEnded(self.ended_because or "lost its process")
        warned: list[str] = []
        with self._calling:
            try:
                if not self._settled:
                    self._wait_for_start()
                self._send((function, arguments))
                kind, content = self._receive(timeout, warned)
            except BaseException:  # Ctrl-C too: the answer would be taken for the next call's.
                self.close()
                raise
        for text in warned:
            warnings.warn(text, stacklevel=1)
        if kind == "error":
            raise content
        if kind == "fault":
            fault = ChildFault(content[0])
            fault.add_note(content[1])
            raise fault
        answer: Answer = content[0]
        self.seconds = content[1]
        return answer

    def end_because(self, reason: str) -> None:
        """End it from any thread. A call under way then raises `ChildEnded(reason)`."""
        self.ended_because = self.ended_because or reason
        self.close()

    def close(self, *, gently: bool = False) -> None:
        """End it. `gently` first lets an idle one exit by itself, and so close its files."""
        if self._owner != os.getpid():
            return
        with self._closing:
            if self.closed.is_set():
                return
            self.closed.set()
            try:
                if gently and not self._calling.locked():
                    self._send(None)
                    self._process.exit_status(_SECONDS_TO_EXIT)
            finally:
                self.offspring.kill()
                self._process.kill()
                with contextlib.suppress(OSError):
                    assert self._process.stdin
                    self._process.stdin.close()

    def _wait_for_start(self) -> None:
        """No user's code has run yet, so a failure here is not theirs."""
        try:
            kind, content = self._receive(math.inf, [])
        except ChildEnded as ending:
            raise ChildProcessError(f"the process for users' code {ending} as it started") from None
        if kind != "answer":
            raise ChildProcessError(f"cannot start a process for users' code: {content[0]}")
        self.offspring.adopt(content[0])
        self._settled = True

    def _send(self, call: Any) -> None:
        assert self._process.stdin
        content = pickle.dumps(call)
        with contextlib.suppress(OSError, ValueError):  # It has ended, which `_receive` tells.
            self._process.stdin.write(content)
            self._process.stdin.flush()

    def _receive(self, timeout: float, warned: list[str]) -> tuple[str, Any]:
        """The message that ends the current call."""
        deadline = time.monotonic() + timeout
        while True:
            try:
                kind, content = self._messages.get(timeout=0.05)
            except queue.Empty:
                # Its pipe may stay open after it has exited, in a process that it started.
                if (status := self._process.exit_status(0)) is not None:
                    raise ChildEnded(self.ended_because or f"exited with status {status}") from None
                if time.monotonic() > deadline:
                    raise ChildTimedOut(f"gave no answer within {timeout:g} s") from None
                continue
            if kind == "warning":
                warned.append(content)
            elif kind == "step":
                self.step, seconds = content
                deadline = time.monotonic() + seconds
            else:
                return kind, content

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(pipe))


def _search_path(copy: WorkingCopy | None) -> list[str]:
    """`sys.path`. A hand-in does not look for modules in the teacher's working folder."""
    path = [os.path.abspath(entry) if entry else "" for entry in sys.path]
    if copy and not copy.snapshot.mirrored:
        return path[1:] if path[:1] == [os.getcwd()] else path
    return [str(copy.path_of(entry)) if copy and entry else entry for entry in path]
