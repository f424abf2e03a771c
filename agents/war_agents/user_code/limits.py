"""The resource limits of a tournament's processes, and the watch on memory and disk use."""

import math
import shutil
import sys
import threading
import time
from dataclasses import dataclass

from war_agents.user_code.child import Child
from war_agents.user_code.folders import WorkingCopy

MAX_BYTES_WRITTEN = 500_000_000
_SECONDS_BETWEEN_CHECKS = 0.05


@dataclass(frozen=True)
class Limits:
    timeout: float = math.inf
    """Seconds to load, to run one cell of a notebook, or to answer one call."""
    time_limit: float = math.inf
    """Seconds for all the calls of one duel, in all its processes together."""
    memory: float = math.inf
    """Gigabytes, for a process and its descendants."""

    @property
    def too_slow(self) -> str:
        return f"did not finish its duel within {self.time_limit:g} s"


class Watch:
    """Kills a process that uses too much memory, or writes too much in its working copy."""

    def __init__(self, child: Child, copy: WorkingCopy | None, limits: Limits) -> None:
        self._child, self._copy, self._memory = child, copy, limits.memory
        if copy:  # Leave disk space for the other processes.
            self._most_bytes = min(MAX_BYTES_WRITTEN, shutil.disk_usage(copy.root).free // 10)
            child.call(_limit_the_size_of_files, self._most_bytes)
        if copy or math.isfinite(limits.memory):
            threading.Thread(target=self._keep_checking, daemon=True).start()

    def check(self) -> None:
        memory = self._memory
        if math.isfinite(memory) and self._child.descendants.has_more_memory_than(memory * 1e9):
            self._child.end_because(f"used more than {memory:g} GB of memory")
        elif self._copy and self._copy.bytes_written() >= self._most_bytes:
            self._child.end_because(f"wrote more than {self._most_bytes / 1e6:.0f} MB of files")

    def _keep_checking(self) -> None:
        pause = _SECONDS_BETWEEN_CHECKS
        while not self._child.closed.wait(pause):
            began = time.thread_time()
            self.check()
            pause = max(_SECONDS_BETWEEN_CHECKS, 10 * (time.thread_time() - began))


def _limit_the_size_of_files(most_bytes: int) -> None:
    """Runs in the child. The OS enforces this between checks, and outside the copy too."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        if soft == resource.RLIM_INFINITY or soft > most_bytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, hard))
