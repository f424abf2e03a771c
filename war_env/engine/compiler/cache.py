"""Numba's cache of compiled kernels, guarded against stale, damaged and unwritable files."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from war_env.support.files import write_atomically


def sources() -> list[Path]:
    """All that compiled code can depend on in this package."""
    package = Path(__file__).parents[2]
    patterns = ("rules.py", "observations.py", "engine/**/*.py", "kernels/**/*.py")
    return sorted(path for pattern in patterns for path in package.glob(pattern))


def _digest(files: list[Path], salt: object = "") -> str:
    digest = hashlib.sha256(str(salt).encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


# Computed at import, since the source files may change before a kernel's first call.
_FINGERPRINT = _digest(sources(), numba.config.BOUNDSCHECK)

# Numba raises RuntimeError when no cache folder is writable.
_FILE_TROUBLE = (OSError, RuntimeError)


class CachedFunction:
    """A function and its cache files. A file error costs a recompile at most."""

    def __init__(
        self,
        function: Callable[..., Any],
        way: str,
        jit: Callable[..., Any],
        enable_caching: Callable[[Any], None],
    ) -> None:
        # Numba names a cache file after the function, and notices changes in that function's file
        # alone. With the fingerprint in the name, a change in any callee leads to another file.
        function.__qualname__ = self._name = f"{function.__name__}_{way}_{_FINGERPRINT}"
        self._function, self._jit, self._enable_caching = function, jit, enable_caching
        self._dispatcher = jit(function)

    def load(self, signature: tuple[Any, ...]) -> Any:
        """A dispatcher that is ready for `signature`, or None if that would take compiling."""
        with contextlib.suppress(_NotCached, *_FILE_TROUBLE):
            self._enable_caching(self._dispatcher)
            if self._is_intact():
                with event.install_listener("numba:compile", _NoCompiling(self._dispatcher)):
                    self._dispatcher.compile(signature)
                return self._dispatcher
        return None

    def compile(self, signature: tuple[Any, ...]) -> Any:
        """A dispatcher that is ready for `signature`."""
        with contextlib.suppress(*_FILE_TROUBLE):
            self._enable_caching(self._dispatcher)
            if not self._is_intact():
                for file in self._files():
                    file.unlink(missing_ok=True)
            self._dispatcher.compile(signature)
            write_atomically(self._seal(), _digest(self._files()))
        if not self._dispatcher.signatures:
            self._dispatcher = self._jit(self._function)
            self._dispatcher.compile(signature)
        return self._dispatcher

    def _is_intact(self) -> bool:
        """Numba would run damaged code, so the files must match the digest taken after writing."""
        seal = self._seal()
        return seal.exists() and seal.read_bytes() == _digest(self._files()).encode()

    def _seal(self) -> Path:
        return Path(self._dispatcher.stats.cache_path, f"{self._name}.seal")

    def _files(self) -> list[Path]:
        return sorted(self._seal().parent.glob(f"*.{self._name}-*.nb[ic]"))


class _NotCached(Exception):
    pass


class _NoCompiling(event.Listener):  # type: ignore[misc]
    """Intact files may be for another processor, Python or Numba. Only this event shows that."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] is self._dispatcher:
            raise _NotCached

    def on_end(self, compiling: Any) -> None:
        pass
