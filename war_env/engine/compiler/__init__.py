"""The decorators for compiled code, and the way to Numba behind them.

The quick way goes through Numba's internals, which any release may change. Where they are missing
or fail, or `WAR_PLAIN_NUMBA=1` is set, the same functions go through its public interface.
"""

import logging
import operator
import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from war_env._support.checks import InputError
from war_env.engine.compiler import cache

Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel that loops over games returns to Python after this many battles, to let Ctrl-C through.
BATTLES_PER_CALL = 4_000_000

# Conversions for compiled code. An unsigned index spares the test for Python's negative indices.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)


def compiled(function: Function) -> Function:
    """Compile a function for other compiled functions to call."""
    _COMPILER.parts[function] = False
    return function


def inlined(function: Function) -> Function:
    """Like `compiled`, for a function that must become part of its caller's loop."""
    _COMPILER.parts[function] = True
    return function


def kernel(function: Function) -> Function:
    """Compile, at its first call, a function that Python calls; cache it with all that it calls."""
    return cast(Function, Kernel(function))


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.dispatcher: Any = self._first_call

    # A call goes straight to `dispatcher`, with no Python frame in between.
    __call__ = property(operator.attrgetter("dispatcher"))

    def _first_call(self, *arguments: Any) -> Any:
        with _COMPILER.lock:
            if self.dispatcher == self._first_call:
                self.dispatcher = _COMPILER.build(self.function, arguments)
        return self.dispatcher(*arguments)


class _Compiler:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.parts: dict[Callable[..., Any], bool] = {}  # Whether each is inlined.
        self._plain = False
        self._registered = 0

    def build(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if numba.config.DISABLE_JIT:
            raise InputError("the engine runs only compiled, so unset NUMBA_DISABLE_JIT")
        signature = tuple(map(numba.typeof, arguments))
        if not self._plain:
            reason = "WAR_PLAIN_NUMBA is set"
            if os.environ.get("WAR_PLAIN_NUMBA", "0") in ("", "0"):
                try:
                    return self._quickly(function, signature)
                except Exception as error:  # A fault of our own comes up again below.
                    reason = f"the quick way failed with {type(error).__name__}"
            self._plain, self._registered = True, 0
            logging.getLogger("war_env").warning(
                f"war-env: using plain Numba {numba.__version__}, as {reason}; "
                "the games are the same, and compiling takes longer"
            )
        return self._plainly(function, signature)

    def _quickly(self, function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
        from war_env.engine.compiler import linking

        for part, inline in self._new_parts():
            linking.link(part, inline, lambda: not self._plain)
        # No compiled function allocates, so reference counting (`_nrt`) would only cost time.
        options = {"_nrt": False, "no_cfunc_wrapper": True}
        return cache.load_or_compile(function, signature, "quick", options, linking.cache_quickly)

    def _plainly(self, function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
        for part, inline in self._new_parts():
            register_jitable(error_model="numpy", forceinline=inline)(part)
        enable = operator.methodcaller("enable_caching")
        return cache.load_or_compile(function, signature, "plain", {}, enable)

    def _new_parts(self) -> list[tuple[Callable[..., Any], bool]]:
        new, self._registered = list(self.parts.items())[self._registered :], len(self.parts)
        return new


_COMPILER = _Compiler()
