"""Running a kernel as plain Python, with the same arithmetic as compiled code.

Compiled code reads a record's fields as attributes, and computes in 64 bits. NumPy would compute
in a field's own 8 or 16 bits. So a kernel is given wrappers that return Python integers.
"""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A process's time budget for `run_briefly`: a few dozen games, and less than compiling takes.
_seconds_left = 3.0
# Larger batches would spend the budget at once. Every multithreaded batch is larger.
_MAX_GAMES = 64


class TooMuchWork(Exception):
    """It is time to compile. The kernel's arguments are unchanged."""


def run(kernel: Callable[..., Any], arguments: tuple[Any, ...], deadline: float = math.inf) -> Any:
    """Call a kernel's Python function."""
    with np.errstate(over="ignore"):  # Random bits are meant to wrap round.
        return kernel(*(_wrapped(argument, deadline) for argument in arguments))


def run_briefly(kernel: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Like `run`, while this process has time left for that.

    A call that is cut short, by the time or by Ctrl-C, is undone: compiled code checks no bounds,
    so it must never meet a game in the middle of a flip.
    """
    global _seconds_left
    arrays = [argument for argument in arguments if isinstance(argument, np.ndarray)]
    if _seconds_left <= 0 or max(map(len, arrays)) > _MAX_GAMES:
        raise TooMuchWork
    backups = [(array, array.copy()) for array in arrays if array.flags.writeable]
    start = time.perf_counter()
    try:
        return run(kernel, arguments, start + _seconds_left)
    except BaseException:
        for array, backup in backups:
            array[...] = backup
        raise
    finally:
        _seconds_left -= time.perf_counter() - start


def stop_interpreting() -> None:
    """From now on, have every kernel compiled at its next call."""
    global _seconds_left
    _seconds_left = 0


def _wrapped(value: Any, deadline: float) -> Any:
    if isinstance(value, np.integer):
        return value if isinstance(value, np.uint64) else int(value)  # A uint64 is random bits.
    if isinstance(value, np.ndarray):
        return _Array(value, deadline)
    if isinstance(value, np.void):
        return _Record(value, deadline)
    if isinstance(value, tuple):  # A NamedTuple.
        return type(value)(*(_wrapped(part, deadline) for part in value))
    return value


class _Array:
    def __init__(self, array: NDArray[Any], deadline: float) -> None:
        self._array, self._deadline = array, deadline
        self.shape, self.size = array.shape, array.size

    def __getitem__(self, index: Any) -> Any:
        return _wrapped(self._array[index], self._deadline)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = value

    def __len__(self) -> int:
        return len(self._array)

    def __repr__(self) -> str:
        return repr(self._array)


class _Record:
    def __init__(self, record: np.void, deadline: float) -> None:
        vars(self).update(_record=record, _deadline=deadline)

    def __getattr__(self, name: str) -> Any:
        value = _wrapped(self._record[name], self._deadline)
        if isinstance(value, _Array | _Record):  # A view never goes stale, so cache it.
            vars(self)[name] = value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if time.perf_counter() > self._deadline:  # Every flip sets a field, so this runs often.
            raise TooMuchWork
        self._record[name] = value

    def __dir__(self) -> list[str]:
        """The fields, for a debugger to list."""
        return list(self._record.dtype.names)
