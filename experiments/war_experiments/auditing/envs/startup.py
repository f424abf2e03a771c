"""Sets up every Python of a training: it finds the trial's id, and stays in its working copy.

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
COPY = "WAR_AUDIT_COPY"
"""The one that holds the root of the working copy, the user's working folder, and its copy."""
COPY_ON_WRITE = "war_audit_copy_on_write"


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


def _stay_in_the_copy(root: str, original: str, copied: str) -> None:
    """`PYTHONPATH`, or an editable install, may name the user's own folder."""
    importlib.import_module(COPY_ON_WRITE).guard(root)
    for place, entry in enumerate(sys.path):
        if os.path.join(entry, "").startswith(os.path.join(original, "")):
            moved = copied + entry[len(original) :]
            if os.path.exists(moved) and os.path.realpath(moved).startswith(root):
                sys.path[place] = moved


def _run_the_usual_sitecustomize() -> None:
    """This file hides it."""
    path = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", path)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, _RegisterOnImport())
    if COPY in os.environ:
        _stay_in_the_copy(*json.loads(os.environ[COPY]))
    _run_the_usual_sitecustomize()
