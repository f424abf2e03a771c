"""Names that a package imports at their first use."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any


def lazy_names(package: str, homes: Mapping[str, tuple[str, ...]]) -> Callable[[str], Any]:
    """A module's `__getattr__`, from the names that each of its submodules defines."""

    def look_up(name: str) -> Any:
        for home, names in homes.items():
            if name == home or name in names:
                module = importlib.import_module(f"{package}.{home}")
                return module if name == home else getattr(module, name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return look_up
