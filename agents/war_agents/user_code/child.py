"""A process that runs one user's code, as its parent sees it. `serving.py` is the child's side."""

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
from war_agents.user_code.descendants import Descendants
from war_agents.user_code.folders import WorkingCopy
from war_agents.user_code.process_group import ProcessGroup, python_command, python_variables

Answer = TypeVar("Answer")

_SECONDS_TO_EXIT = 2


class ChildEnded(Exception):
    """The process exited or was killed. The message says why."""


class ChildTimedOut(ChildEnded):
    """A call timed out, and the process was killed."""


class ChildFault(RuntimeError):
    """A call raised an unexpected exception. `args[0]` is a one-line summary."""


class Child:
    """A child process, which ends at `close` or when its parent ends.

    Args:
        copy: The working copy to run in; None for the parent's working folder.
        variables: Environment variables to add to the parent's.
        modules: Modules to import before any timeout starts.
        quiet: Whether to drop the child's output, instead of sending it to the parent's stderr.
        may_fork: Whether to allow a fork, which starts quickly but has already imported NumPy
            when `variables` are set.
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
        self.descendants = Descendants()
        environment = {**python_variables(), "MPLBACKEND": "Agg", **(variables or {})}
        environment |= self.descendants.variables
        self._process: ProcessGroup | fork_server.Fork
        with open(os.devnull, "wb") as devnull:
            stderr = devnull.fileno() if quiet else 2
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
        """How long the latest call took in the child, excluding time in the pipes."""
        self.closed = threading.Event()
        self.ended_because: str | None = None
        self._owner, self._started = os.getpid(), False
        self._calling, self._closing = threading.Lock(), threading.Lock()
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._read_messages, daemon=True).start()
        folder = str(copy.working_folder) if copy else os.getcwd()
        linked_copy = str(copy.root) if copy and copy.snapshot.mirrored else None
        arguments = folder, environment, _search_path(copy), modules, linked_copy
        self._send((serving.set_up, arguments))

    @property
    def is_open(self) -> bool:
        """Whether the child accepts calls. False in a fork of the parent."""
        return not self.closed.is_set() and self._owner == os.getpid()

    def call(
        self, function: Callable[..., Answer], *arguments: Any, timeout: float = math.inf
    ) -> Answer:
        """Call a war-env function in the child. Kill the child after `timeout` seconds."""
        if not self.is_open:
            raise ChildEnded(self.ended_because or "lost its process")
        warned: list[str] = []
        with self._calling:
            try:
                if not self._started:
                    self._wait_for_start()
                self._send((function, arguments))
                kind, content = self._receive(timeout, warned)
            except BaseException:  # Ctrl-C too: the next call would receive this call's answer.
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
        """Kill the child, from any thread. A pending call raises `ChildEnded(reason)`."""
        self.ended_because = self.ended_because or reason
        self.close()

    def exit(self) -> int | None:
        """Ask an idle child to exit. Return its status, or None if it takes too long."""
        self._send(None)
        return self._process.exit_status(_SECONDS_TO_EXIT)

    def close(self, *, gently: bool = False) -> None:
        """Kill the child. `gently` first lets an idle child exit, so that it flushes its files."""
        if self._owner != os.getpid():
            return
        with self._closing:
            if self.closed.is_set():
                return
            self.closed.set()
            try:
                if gently and not self._calling.locked():
                    self.exit()
            finally:
                self.descendants.kill()
                self._process.kill()
                with contextlib.suppress(OSError):
                    assert self._process.stdin
                    self._process.stdin.close()

    def _wait_for_start(self) -> None:
        """No user code has run yet, so a failure here is not blamed on the user."""
        try:
            kind, content = self._receive(math.inf, [])
        except ChildEnded as ending:
            raise ChildProcessError(f"the process for users' code {ending} as it started") from None
        if kind != "answer":
            raise ChildProcessError(f"cannot start a process for users' code: {content[0]}")
        self.descendants.adopt(content[0])
        self._started = True

    def _send(self, call: Any) -> None:
        assert self._process.stdin
        content = pickle.dumps(call, pickle.HIGHEST_PROTOCOL)
        with contextlib.suppress(OSError, ValueError):  # `_receive` reports a dead child.
            self._process.stdin.write(content)
            self._process.stdin.flush()

    def _receive(self, timeout: float, warned: list[str]) -> tuple[str, Any]:
        """The message that ends the current call."""
        deadline = time.monotonic() + timeout
        while True:
            try:
                kind, content = self._messages.get(timeout=0.05)
            except queue.Empty:
                # Poll, since a descendant may hold the pipe open after the child has exited.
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

    def _read_messages(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(pipe))


def _search_path(copy: WorkingCopy | None) -> list[str]:
    """The child's `sys.path`. For a hand-in, it omits the teacher's working folder."""
    path = [os.path.abspath(entry) if entry else "" for entry in sys.path]
    if copy and not copy.snapshot.mirrored:
        return path[1:] if path[:1] == [os.getcwd()] else path
    return [str(copy.path_of(entry)) if copy and entry else entry for entry in path]
