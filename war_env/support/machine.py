"""The cores and the memory of this machine."""

import contextlib
import ctypes
import os
import sys
import threading
from pathlib import Path
from typing import Any

import psutil

from war_env.support.checks import InputError, whole_number

if sys.platform == "linux":
    _LIBC = ctypes.PyDLL(None)


def worker_count(workers: Any) -> int:
    """The number of workers to use. `None` is every core, within a container's CPU quota."""
    if workers is not None:
        return whole_number("workers", workers, 1, 1024)
    import loky  # Imported here, so that environments start faster.

    return int(loky.cpu_count())


def keep_off_this_core(thread: threading.Thread) -> None:
    """Let `thread` run on any of the caller's cores except the caller's current core.

    Linux may wake a thread on its waker's core, and leave it there for some milliseconds. That is
    longer than a batch's step, so the two threads would not run in parallel.
    """
    if sys.platform == "linux" and thread.native_id:
        allowed = os.sched_getaffinity(0)
        with contextlib.suppress(OSError):  # A sandbox may forbid it.
            os.sched_setaffinity(thread.native_id, allowed - {_LIBC.sched_getcpu()} or allowed)


def memory_size() -> int:
    """The bytes of memory that this machine, or its container, has."""
    size: int = psutil.virtual_memory().total
    with contextlib.suppress(OSError, ValueError):  # psutil does not know a container's limit.
        size = min(size, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return size


def fits_in_memory(name: str, count: int, bytes_each: int) -> None:
    """Refuse arrays that would take over half the memory: the system might kill the process."""
    allowed = memory_size() // 2
    if count * bytes_each > allowed:
        raise InputError(
            f"{name}={count:,} is too large for memory: the limit here is "
            f"{allowed // bytes_each:,}, at {bytes_each:,} bytes each in half of the machine's "
            f"{2 * allowed / 2**30:.1f} GiB"
        )
