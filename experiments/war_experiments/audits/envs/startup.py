"""In each process of a training, registers the env's id and redirects paths to the working copy.

A copy of this file is on the path as `sitecustomize`, which Python imports as it starts. The
usual way, an id like `module:Env-v0`, does not work: scripts put the id into folder names, where
Windows allows no colon, and `gymnasium.spec` does not import the module.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import json
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

REGISTRATION = "WAR_AUDIT_REGISTRATION"
"""The environment variable that holds the keywords for `gymnasium.register`, as JSON."""
COPY = "WAR_AUDIT_COPY"
"""The environment variable that holds the root of the working copy."""
COPY_ON_WRITE = "war_audit_copy_on_write"


def _first_spec(finders: Iterable[Any], name: str, path: Any) -> Any:
    for finder in finders:
        if spec := finder.find_spec(name, path):
            return spec
    return None


class _RegisterOnImport:
    """Waits for the script to import Gymnasium, so that it can configure NumPy first."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "gymnasium":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _RegisterOnImport))
        spec = _first_spec(others, name, path)
        if spec is None:
            return None
        run_module = spec.loader.exec_module

        def run_and_register(module: Any) -> None:
            run_module(module)
            if module.__name__ == "gymnasium" and REGISTRATION in os.environ:
                module.register(**json.loads(os.environ[REGISTRATION]))

        spec.loader.exec_module = run_and_register
        return spec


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
    sys.meta_path.insert(0, _RegisterOnImport())
    if COPY in os.environ:
        _redirect_to_copy(os.environ[COPY])
    _run_shadowed_sitecustomize()
