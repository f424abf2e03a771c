"""Registers the trial's id as soon as Gymnasium is imported, in every Python of a training.

A copy of this file is on their path as `sitecustomize`, which Python imports as it starts. The
usual way, an id like `module:Env-v0`, will not do: scripts put the id into folder names, where
Windows allows no colon, and `gymnasium.spec` does not import the module.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import json
import os
import sys
from typing import Any

REGISTRATION = "WAR_AUDIT_REGISTRATION"
"""The environment variable that holds the keywords for `gymnasium.register`, as JSON."""


class _RegisterOnImport:
    """Importing Gymnasium now would load NumPy before the script has set it up."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "gymnasium":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _RegisterOnImport))
        spec: Any = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        if spec is None:
            return None
        run_module = spec.loader.exec_module

        def run_and_register(module: Any) -> None:
            run_module(module)
            if module.__name__ == "gymnasium" and REGISTRATION in os.environ:
                module.register(**json.loads(os.environ[REGISTRATION]))

        spec.loader.exec_module = run_and_register
        return spec


def _run_the_usual_sitecustomize() -> None:
    """This file hides it."""
    path = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", path)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, _RegisterOnImport())
    _run_the_usual_sitecustomize()
