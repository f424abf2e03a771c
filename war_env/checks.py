"""Checks on what callers pass in. Compiled code checks nothing, so all input comes through here."""

import contextlib
import difflib
import numbers
import operator
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

Name = TypeVar("Name", bound=str)

# Assumed where the system does not tell its memory.
_DEFAULT_MEMORY = 16 * 2**30


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return `value` as an int from `low` to `high`, or raise."""
    span = f"from {low:,} to {high:,}" if high is not None else f"of {low:,} or more"
    if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number {span}, not {value!r}")
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number {span}, not {value!r}") from None
    if number < low or (high is not None and number > high):
        raise ValueError(f"{name} must be a whole number {span}, not {number}")
    return number


def fraction(name: str, value: Any) -> float:
    """Return `value` as a float from 0 to 1, or raise."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number from 0 to 1, not {value!r}")
    if not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)


def suggestion(word: object, known: Collection[str]) -> str:
    """A hint for a misspelt word, to follow it in a message; empty if nothing is close."""
    close = difflib.get_close_matches(str(word), known, n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def one_of(name: str, value: Any, choices: Collection[Name]) -> Name:
    """Return the choice that equals `value`, or raise."""
    for choice in choices:
        if isinstance(value, str) and value == choice:
            return choice
    raise ValueError(
        f"{name} must be one of {', '.join(choices)}, not {value!r}{suggestion(value, choices)}"
    )


def known_keywords(given: Collection[str], known: Collection[str]) -> None:
    """Raise on the first keyword that is not known."""
    for word in given:
        if word not in known:
            raise TypeError(
                f"unknown keyword {word!r}{suggestion(word, known)}; "
                f"the keywords are {', '.join(known)}"
            )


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
    with contextlib.suppress(AttributeError, OSError, ValueError):
        size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with contextlib.suppress(OSError, ValueError):
        size = min(size, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return size


def fits_in_memory(name: str, count: int, bytes_each: int) -> None:
    """Refuse arrays that would take over half the memory: the system might kill the process."""
    allowed = memory_size() // 2
    if count * bytes_each > allowed:
        raise ValueError(
            f"{name}={count:,} is too large for memory: the limit here is "
            f"{allowed // bytes_each:,}, at {bytes_each:,} bytes each in half of the machine's "
            f"{2 * allowed / 2**30:.1f} GiB"
        )
