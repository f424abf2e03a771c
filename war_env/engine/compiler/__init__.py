"""The decorators for code that Numba compiles, and the choice between that and plain Python."""

import contextlib
import logging
import operator
import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba

from war_env.engine.compiler import interpreter
from war_env.engine.compiler.building import Builder, Source
from war_env.engine.compiler.operations import signed as signed
from war_env.engine.compiler.operations import unsigned as unsigned

Function = TypeVar("Function", bound=Callable[..., Any])
Parameters = ParamSpec("Parameters")
Answer = TypeVar("Answer")

# A kernel that loops over games returns to Python after this many battles, to let Ctrl-C through.
BATTLES_PER_CALL = 4_000_000

_BUILDER = Builder()


def compiled(function: Function) -> Function:
    """Compile a function, once in each kernel, for other compiled functions to call."""
    _BUILDER.add_part(function, inline=False)
    return function


def inlined(function: Function) -> Function:
    """Like `compiled`, for a function that must become part of its caller's loop."""
    _BUILDER.add_part(function, inline=True)
    return function


def kernel(
    purpose: str, vectorize: bool = False
) -> Callable[[Callable[Parameters, Answer]], "Kernel[Parameters, Answer]"]:
    """Compile a function that Python calls. `purpose` appears in the "compiling" message.

    `vectorize` is for long loops. It slows a game's loops, which cover only a few seats or cards.
    """
    return lambda function: Kernel(Source(function, vectorize), purpose)


class Kernel(Generic[Parameters, Answer]):
    """A function that is loaded from the cache at its first call, or else compiled."""

    without_waiting: Callable[Parameters, Answer]
    """The same call. While nothing is cached, small jobs run as plain Python instead."""

    def __init__(self, source: Source, purpose: str) -> None:
        self._source, self._purpose = source, purpose
        self._lock = threading.Lock()
        self._ready = self._cache_was_tried = False
        self.dispatcher: Any = self._compile_and_call
        self.without_waiting = cast(Any, self._interpret_or_call)
        if numba.config.DISABLE_JIT:
            self._use(lambda *arguments: interpreter.run(source.function, arguments))

    # A call goes straight to `dispatcher`, with no Python frame in between.
    __call__: Callable[Parameters, Answer] = cast(Any, property(operator.attrgetter("dispatcher")))

    def _compile_and_call(self, *arguments: Any) -> Any:
        with self._lock:
            self._load(arguments)
            if not self._ready:
                logging.getLogger("war_env").warning(
                    f"war-env: compiling the code for {self._purpose}; "
                    "this takes some seconds, and is normally done once"
                )
                self._use(_BUILDER.compile(self._source, arguments))
        return self.dispatcher(*arguments)

    def _interpret_or_call(self, *arguments: Any) -> Any:
        with self._lock:
            if not self._cache_was_tried:
                self._load(arguments)
        if not self._ready:
            with contextlib.suppress(interpreter.TooMuchWork):
                return interpreter.run_briefly(self._source.function, arguments)
        return self.dispatcher(*arguments)

    def _load(self, arguments: tuple[Any, ...]) -> None:
        if not self._ready and (dispatcher := _BUILDER.load(self._source, arguments)):
            self._use(dispatcher)
        self._cache_was_tried = True

    def _use(self, dispatcher: Any) -> None:
        self.dispatcher = self.without_waiting = dispatcher
        self._ready = True
