"""Starting a process that cannot outlive this one, however this one ends."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import TypeAlias

Leashed: TypeAlias = tuple["subprocess.Popen[bytes]", Callable[[], None]]
"""A process with pipes for stdin and stdout, and what ends it with all that it started."""

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    def start_leashed(command: list[str]) -> Leashed:
        """Windows ends a job's processes when the last handle on the job closes."""
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # Ctrl-C is for this process.
        )
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE as flags.
        limits = (wintypes.DWORD * 36)(0, 0, 0, 0, 0x2000)
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, wintypes.HANDLE(vars(process)["_handle"]))

        def end() -> None:
            kernel.CloseHandle(job)
            process.kill()

        return process, end

else:

    def start_leashed(command: list[str]) -> Leashed:
        """A shell waits for a pipe from this process to close, and then kills the other's group."""
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # A group of its own, which Ctrl-C does not reach.
        )
        watcher = subprocess.Popen(
            ["/bin/sh", "-c", f"read line; kill -9 -{process.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

        def end() -> None:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            watcher.kill()
            watcher.communicate()

        return process, end
