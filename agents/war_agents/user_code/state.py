"""Detecting whether playing has changed a program's state, such as a counter, cache or generator.

Each chunk of a duel must start from the freshly loaded program. Otherwise the result would depend
on which process played the earlier chunks. Loading can be slow, so an unchanged program is reused.
"""

import functools
import hashlib
import io
import sys
import warnings
from typing import Any, NamedTuple

import cloudpickle

from war_agents.user_code.program import by_value, user_modules

_MAX_BYTES = 200_000_000
_CACHED_FUNCTION = type(functools.cache(print))


class State(NamedTuple):
    digest: bytes
    size: int


def state_of(agent: object, most_bytes: int = _MAX_BYTES) -> State | None:
    """A digest of the agent and the user's modules; None if too large or not picklable."""
    modules, sink = user_modules(), _Digest(most_bytes)
    helpers = [module for module in modules if module is not sys.modules["__main__"]]
    try:
        with warnings.catch_warnings(action="ignore"), by_value(modules):
            _Pickler(sink).dump((agent, helpers))
    except Exception:
        return None
    return State(sink.hash.digest(), sink.size)


class _Digest:
    """A file that keeps only a digest of what is written to it."""

    def __init__(self, most_bytes: int) -> None:
        self.hash, self.size, self._most_bytes = hashlib.sha256(), 0, most_bytes

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes
        if self.size > self._most_bytes:
            raise OverflowError
        self.hash.update(memoryview(data).tobytes("A"))


class _Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION):  # A pickle would hold only its name.
            return tuple, (), (value.__wrapped__, value.cache_info().currsize)
        if isinstance(value, io.IOBase) and (value.closed or not value.readable()):
            return tuple, ()  # A log does not affect play.
        return super().reducer_override(value)
