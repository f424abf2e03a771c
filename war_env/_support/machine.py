"""The cores and the memory of this machine."""

import contextlib
import ctypes
import os
import sys
from pathlib import Path
from typing import Any

from war_env._support.checks import InputError, whole_number

# Assumed where the system does not tell its memory.
_DEFAULT_MEMORY = 16 * 2**30


def available_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def worker_count(workers: Any) -> int:
    """The number of workers to use: every core for `None`."""
    return available_cores() if workers is None else whole_number("workers", workers, 1, 1024)


def memory_size() -> int:
    """The bytes of memory that this machine, or its container, has."""
    size = _DEFAULT_MEMORY
    if sys.platform == "win32":
        # MEMORYSTATUSEX, which begins with its own length; the next word is the physical memory.
        status = (ctypes.c_uint64 * 8)(64)
        return int(status[1]) if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else size
    with contextlib.suppress(AttributeError, OSError, ValueError):
        size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with contextlib.suppress(OSError, ValueError):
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
