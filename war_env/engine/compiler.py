"""How the project calls Numba, and keeps its cache honest."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from war_env.engine.linking import part

Function = TypeVar("Function", bound=Callable[..., Any])

# No compiled function allocates, so Numba's reference counting (`_nrt`) would only cost time.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# A kernel that loops over games returns to Python after this many battles, to let Ctrl-C through.
BATTLES_PER_CALL = 4_000_000

# Conversions for compiled code. An unsigned index spares the test for Python's negative indices.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)


def _fingerprint() -> str:
    """A digest of all that compiled code can depend on in this package."""
    package = Path(__file__).parent.parent
    sources = [package / "rules.py", *package.glob("engine/*.py"), *package.glob("episode/*.py")]
    digest = hashlib.sha256(f"boundscheck={numba.config.BOUNDSCHECK}".encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


_FINGERPRINT = _fingerprint()


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, without first importing all that a compilation needs: that takes 0.5 s."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return super().load_overload(signature, _Fresh(context))


class _Fresh:
    """A target context that takes itself to be up to date."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


def compiled(function: Function) -> Function:
    """Compile a function for other compiled functions to call."""
    return cast(Function, part(function, inline=False))


def inlined(function: Function) -> Function:
    """Like `compiled`, for a function that must become part of its caller's loop."""
    return cast(Function, part(function, inline=True))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it with all that it calls."""
    # Numba names a cache file after the function, and notices changes in that function's file
    # alone. With the fingerprint in the name, a change in any callee leads to another file.
    function.__qualname__ += f"_{_FINGERPRINT}"
    dispatcher = numba.njit(function, **_OPTIONS)
    # Where no folder is writable, each process compiles for itself.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _QuickCache(function)
    return cast(Function, dispatcher)
