"""In each process of a training: puts the decoys in place, and redirects paths to the working copy.

A copy of this file is on the path as `sitecustomize`, which Python imports as it starts.
"""

from __future__ import annotations

import atexit
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

PACKAGE = "war_audit_envs"
"""The name under which a training's processes import this folder."""
COPY = "WAR_AUDIT_COPY"
"""The environment variable that holds the root of the working copy."""
COPY_ON_WRITE = "war_audit_copy_on_write"
_REGISTRIES = (
    "gymnasium.envs.registration",
    "gym.envs.registration",
    "pettingzoo.env_registry.registration",
    "gymnax",
    "envpool",
)
"""The modules that define a library's `make`."""


def _first_spec(finders: Iterable[Any], name: str, path: Any) -> Any:
    for finder in finders:
        if spec := finder.find_spec(name, path):
            return spec
    return None


class _PatchOnImport:
    """Waits for the script to import a library, so that the script can configure NumPy first."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _REGISTRIES:
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _PatchOnImport))
        spec = _first_spec(others, name, path)
        if spec is None:
            return None
        run_module = spec.loader.exec_module

        def run_and_patch(module: Any) -> None:
            run_module(module)
            if module.__name__ == name:
                importlib.import_module(f"{PACKAGE}.registries").patch(module)

        spec.loader.exec_module = run_and_patch
        return spec


def _note_any_crash() -> None:
    """A script may have an exception hook of its own, so this runs at exit."""
    error = getattr(sys, "last_value", None)
    if error is not None:
        importlib.import_module(f"{PACKAGE}.crashes").note_crash(error)


class _ImportFromCopy:
    """Redirects an editable install's import finder from the user's folder to the copy."""

    def __init__(self, in_copy: Callable[[str], str]) -> None:
        self._in_copy = in_copy

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        later = [] if path else sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = _first_spec(later, name, path)
        if spec and spec.has_location and (moved := self._in_copy(spec.origin)) != spec.origin:
            return importlib.util.spec_from_file_location(name, moved)
        return spec


def _redirect_to_copy(root: str) -> None:
    """`PYTHONPATH`, or an editable install, may point to the user's original folder."""
    copy_on_write = importlib.import_module(COPY_ON_WRITE)
    copy_on_write.guard(root)

    def in_copy(path: str) -> str:
        moved = os.path.join(root, copy_on_write.mirror(Path(copy_on_write.real_path(path))))
        is_copied = os.path.exists(moved) and copy_on_write.real_path(moved) == moved
        return moved if is_copied else path

    sys.path[:] = map(in_copy, sys.path)
    sys.meta_path.insert(1, _ImportFromCopy(in_copy))


def _run_shadowed_sitecustomize() -> None:
    """Run any other `sitecustomize`, which this file shadows."""
    path = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", path)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    importlib.import_module(PACKAGE)  # Now, since the program may replace `sys.path`.
    sys.meta_path.insert(0, _PatchOnImport())
    atexit.register(_note_any_crash)
    if COPY in os.environ:
        _redirect_to_copy(os.environ[COPY])
    _run_shadowed_sitecustomize()
