"""Numba's cache of compiled kernels, kept from being stale, damaged or in the way."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from war_env._support.files import write_atomically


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


# Taken as the code is imported, since its files may change before a kernel's first call.
_FINGERPRINT = _digest(sources(), numba.config.BOUNDSCHECK)


def load_or_compile(
    function: Callable[..., Any],
    signature: tuple[Any, ...],
    way: str,
    options: dict[str, Any],
    enable_caching: Callable[[Any], None],
) -> Any:
    """A dispatcher that is ready for `signature`. Trouble with files costs a compile at most."""
    # Numba names a cache file after the function, and notices changes in that function's file
    # alone. With the fingerprint in the name, a change in any callee leads to another file.
    function.__qualname__ = name = f"{function.__name__}_{way}_{_FINGERPRINT}"
    new = functools.partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    dispatcher = new()
    with contextlib.suppress(OSError, RuntimeError):  # The latter: no folder is writable.
        enable_caching(dispatcher)
        # Numba would run damaged code, so the files must match the digest taken after writing.
        seal = Path(dispatcher.stats.cache_path, f"{name}.seal")

        def files() -> list[Path]:
            return sorted(seal.parent.glob(f"*.{name}-*.nb[ic]"))

        if not seal.exists() or seal.read_bytes() != _digest(files()).encode():
            for file in files():
                file.unlink(missing_ok=True)
        dispatcher.compile(signature)
        if dispatcher.stats.cache_misses:
            write_atomically(seal, _digest(files()))
    if not dispatcher.signatures:
        dispatcher = new()
        dispatcher.compile(signature)
    return dispatcher
