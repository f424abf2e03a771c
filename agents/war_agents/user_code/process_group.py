"""A child process that, like its descendants, cannot outlive its parent."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any


class ProcessGroup:
    """A command, started with `subprocess.Popen`'s keywords. Ctrl-C does not reach it."""

    def __init__(self, command: Sequence[str], **keywords: Any) -> None:
        self._process, self._kill_group = _start(command, keywords)
        self.stdin, self.stdout = self._process.stdin, self._process.stdout
        self.pid = self._process.pid

    def exit_status(self, wait: float | None = None) -> int | None:
        """The exit status; None if the process is still running after `wait` seconds."""
        try:
            return self._process.wait(wait)
        except subprocess.TimeoutExpired:
            return None

    def kill(self) -> None:
        """Kill the process and its descendants. Call this once, even if it has exited."""
        self._kill_group()
        self._process.wait()


def python_command(module: str, function: str) -> list[str]:
    """The command that calls a war-env function in a new Python with the same `sys.path`."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; import {module}; {module}.{function}"
    return [sys.executable, "-c", code, *sys.path]


def python_variables() -> dict[str, str]:
    """The environment for a new Python. A fixed hash seed makes the order of sets reproducible."""
    return {"PYTHONHASHSEED": "0", **os.environ}


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    def _start(
        command: Sequence[str], keywords: dict[str, Any]
    ) -> tuple["subprocess.Popen[bytes]", Callable[[], None]]:
        """Windows ends a job's processes when the last handle on the job closes."""
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        process = subprocess.Popen(command, creationflags=flags, **keywords)
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE as flags.
        limits = (wintypes.DWORD * 36)(0, 0, 0, 0, 0x2000)
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, wintypes.HANDLE(vars(process)["_handle"]))

        def kill_group() -> None:
            kernel.CloseHandle(job)
            process.kill()

        return process, kill_group

else:

    def _start(
        command: Sequence[str], keywords: dict[str, Any]
    ) -> tuple["subprocess.Popen[bytes]", Callable[[], None]]:
        """A shell waits for a pipe from this process to close, and then kills the group."""
        process = subprocess.Popen(command, start_new_session=True, **keywords)
        watcher = subprocess.Popen(
            ["/bin/sh", "-c", f"read line; kill -9 -{process.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

        def kill_group() -> None:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            watcher.kill()
            watcher.communicate()

        return process, kill_group
