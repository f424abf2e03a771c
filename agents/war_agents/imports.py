"""The user's own modules that an agent's code imports, found without running anything."""

import ast
import contextlib
import importlib.util
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

_OURS = ("ast", "war_env", "war_agents", "war_experiments")  # The first stands for Python itself.


def is_users(file: str | Path) -> bool:
    """Whether a file belongs neither to Python, nor to an installed package, nor to war-env."""
    path, loaded = Path(file), filter(None, map(sys.modules.get, _OURS))
    return {"site-packages", "dist-packages"}.isdisjoint(path.parts) and not any(
        path.is_relative_to(Path(str(module.__file__)).parent) for module in loaded
    )


def helpers_of(source: bytes | str, file: Path, root: Path) -> dict[str, Path]:
    """The files under `root` that this source imports, directly or not, by their modules' names."""
    found: dict[str, Path] = {}
    waiting: list[tuple[bytes | str, Path]] = [(source, file)]
    while waiting:
        source, file = waiting.pop()
        for name in _imported(source, file.parent.relative_to(root).parts):
            base = root.joinpath(*name.split("."))
            for path in (base / "__init__.py", base.with_suffix(".py")):
                if name not in found and is_users(path):
                    with contextlib.suppress(OSError):
                        waiting.append((path.read_bytes(), path))
                        found[name] = path
    return found


def drop_stale_bytecode(file: Path) -> None:
    """Python misses an edit that keeps a file's size, if it comes within the same second."""
    with contextlib.suppress(OSError):
        cached = Path(importlib.util.cache_from_source(str(file)))
        if cached.stat().st_mtime_ns <= file.stat().st_mtime_ns:
            cached.unlink()


def _imported(source: bytes | str, package: tuple[str, ...]) -> Iterator[str]:
    """Every name that may be a module: for `from a.b import c`, those are a, a.b and a.b.c."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # Loading it says so.
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            above = (
                package[: len(package) + 1 - level] if (level := vars(node).get("level")) else ()
            )
            for alias in node.names:
                parts = ".".join(
                    filter(None, (*above, vars(node).get("module"), alias.name))
                ).split(".")
                if parts[0] not in sys.stdlib_module_names and parts[0] not in _OURS:
                    yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
