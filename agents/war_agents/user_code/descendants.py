"""The descendants of a process, including those that have left its process group."""

import contextlib
import secrets
import threading

import psutil


class Descendants:
    """Create this before starting a process, and add `variables` to the process's environment.

    A process counts as a descendant if its parent does, or if it has inherited those variables.
    """

    def __init__(self) -> None:
        self._mark = f"WAR_OFFSPRING_{secrets.token_hex(8).upper()}"
        self.variables = {self._mark: "1"}
        self._seen = set(psutil.pids())
        self._found: dict[int, psutil.Process] = {}
        self._lock = threading.Lock()

    def adopt(self, pid: int) -> None:
        """Add the root process by its id, since psutil cannot see the variables set in a fork."""
        with self._lock, contextlib.suppress(psutil.Error):
            self._found = {pid: psutil.Process(pid)} | self._found

    def has_more_memory_than(self, limit: float) -> bool:
        """`limit` is in bytes. Counting shared pages once is slow, so a quick sum comes first."""
        processes = self._running()
        if sum(map(_memory_of, processes)) <= limit:
            return False
        own = sum(map(_unshared_memory_of, processes[1:]))
        return _memory_of(processes[0]) + own > limit

    def kill(self) -> None:
        for process in self._running():
            with contextlib.suppress(psutil.Error):
                process.kill()  # psutil checks that the pid has not been reused.

    def _running(self) -> list[psutil.Process]:
        with self._lock:
            present = set(psutil.pids())
            for pid in sorted(present - self._seen):
                with contextlib.suppress(psutil.Error, OSError):
                    process = psutil.Process(pid)
                    if process.ppid() in self._found or self._mark in process.environ():
                        self._found.setdefault(pid, process)
            self._seen = present
            self._found = {pid: each for pid, each in self._found.items() if pid in present}
            return list(self._found.values())


def _memory_of(process: psutil.Process) -> int:
    """Resident bytes, excluding mapped libraries such as CUDA's."""
    with contextlib.suppress(psutil.Error):
        info = process.memory_info()
        return int(info.rss - getattr(info, "shared", 0))
    return 0


def _unshared_memory_of(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.Error):
        return int(process.memory_full_info().uss)
    return 0
