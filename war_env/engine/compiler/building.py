"""Two ways to compile with Numba.

The quick way goes through Numba's internals. Any release may change those, and a kernel may then
crash the process, so only tested releases take that way. On any other, or if the quick way fails,
or if `WAR_PLAIN_NUMBA=1` is set, the same functions go through Numba's public interface.
"""

import contextlib
import functools
import gc
import logging
import operator
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numba
from numba.extending import register_jitable

from war_env.engine.compiler.cache import CachedFunction

# `make test-numbas` runs the engine's tests on each of these.
TESTED_NUMBAS = (
    "0.61.0",
    "0.61.2",
    "0.62.1",
    "0.63.1",
    "0.64.0",
    "0.65.1",
    "0.66.0",
    "0.67.0",
    "0.68.1",
)

try:
    from war_env.engine.compiler import intrinsics  # noqa: F401  # It registers the operations.
except (AttributeError, ImportError) as error:  # An installer has ignored our bounds.
    raise ImportError(
        f"war-env cannot use Numba {numba.__version__} ({error}); "
        f"run: pip install numba=={TESTED_NUMBAS[-1]}"
    ) from error

_JIT = functools.partial(numba.njit, nogil=True, error_model="numpy")


class Source(NamedTuple):
    """A kernel's Python function, and whether LLVM may spread its loops over vector registers."""

    function: Callable[..., Any]
    vectorize: bool


class Builder:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._plain = numba.__version__ not in TESTED_NUMBAS
        self._parts: list[tuple[Callable[..., Any], bool]] = []
        self._registered = 0

    def add_part(self, function: Callable[..., Any], inline: bool) -> None:
        """Let kernels, and other parts, call this function."""
        self._parts.append((function, inline))

    def load(self, source: Source, arguments: tuple[Any, ...]) -> Any:
        """The cached dispatcher for such arguments, or None."""
        return self._with_fallback(CachedFunction.load, source, arguments)

    def compile(self, source: Source, arguments: tuple[Any, ...]) -> Any:
        """Compile and cache a dispatcher for such arguments."""
        with self._lock, _no_garbage_collection():
            return self._with_fallback(CachedFunction.compile, source, arguments)

    def _with_fallback(
        self, action: Callable[..., Any], source: Source, arguments: tuple[Any, ...]
    ) -> Any:
        signature = tuple(map(numba.typeof, arguments))
        with self._lock:
            if not self._plain:
                reason = "WAR_PLAIN_NUMBA is set"
                if os.environ.get("WAR_PLAIN_NUMBA", "0") in ("", "0"):
                    try:
                        return action(self._quickly(source), signature)
                    except Exception as error:  # A bug of ours is raised again below.
                        reason = f"the quick way failed with {type(error).__name__}"
                self._plain, self._registered = True, 0
                logging.getLogger("war_env").warning(
                    f"war-env: using plain Numba {numba.__version__}, as {reason}; "
                    "the games are the same, and compiling takes longer"
                )
            return action(self._plainly(source), signature)

    def _quickly(self, source: Source) -> CachedFunction:
        from war_env.engine.compiler import linking

        for part, inline in self._new_parts():
            linking.link(part, inline, lambda: not self._plain)
        pipeline = functools.partial(linking.kernel_pipeline, vectorize=source.vectorize)
        # No compiled function allocates, so reference counting (`_nrt`) would only cost time.
        jit = functools.partial(_JIT, _nrt=False, no_cfunc_wrapper=True, pipeline_class=pipeline)
        return CachedFunction(source.function, "quick", jit, linking.cache_quickly)

    def _plainly(self, source: Source) -> CachedFunction:
        for part, inline in self._new_parts():
            register_jitable(error_model="numpy", forceinline=inline)(part)
        enable_caching = operator.methodcaller("enable_caching")
        return CachedFunction(source.function, "plain", _JIT, enable_caching)

    def _new_parts(self) -> list[tuple[Callable[..., Any], bool]]:
        new, self._registered = self._parts[self._registered :], len(self._parts)
        return new


@contextlib.contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Most of Numba's objects stay alive, and scanning them takes a tenth of the compile time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
