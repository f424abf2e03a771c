"""Lets a stored pickle find a class whose module has moved since."""

import importlib
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class Moved:
    """An import hook for the end of `sys.meta_path`. It maps old module names to today's."""

    def __init__(self, new_names: Mapping[str, str]) -> None:
        self._new_names = new_names

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        loader: Any = self
        if name in self._new_names:
            return ModuleSpec(name, loader)
        if any(old_name.startswith(f"{name}.") for old_name in self._new_names):
            return ModuleSpec(name, None, is_package=True)  # The old module's folder, now empty.
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self._new_names[module.__name__])
