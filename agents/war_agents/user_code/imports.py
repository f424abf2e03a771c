"""Finding the user modules that some code imports, without running it."""

import ast
import contextlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from war_env.failures import is_user_file

_OURS = ("war_env", "war_agents", "war_experiments")


def helpers_of(sources: Iterable[bytes | str], file: Path, root: Path) -> dict[str, Path]:
    """The files under `root` that a file's sources import, directly or not, by module name."""
    found: dict[str, Path] = {}
    waiting = [(source, file) for source in sources]
    while waiting:
        source, file = waiting.pop()
        for name in _imported(source, file.parent.relative_to(root).parts):
            base = root.joinpath(*name.split("."))
            for path in (base / "__init__.py", base.with_suffix(".py")):
                if name not in found and is_user_file(path):
                    with contextlib.suppress(OSError):
                        waiting.append((path.read_bytes(), path))
                        found[name] = path
    return found


def imported_packages(sources: Iterable[str]) -> set[str]:
    """The top-level modules that these sources import, except the standard library and war-env."""
    return {name for source in sources for name in _imported(source, ()) if "." not in name}


def strings_in(sources: Iterable[bytes | str]) -> set[str]:
    """The string constants in these sources, which often include the files that they open."""
    nodes = (node for source in sources for node in ast.walk(parsed(source)))
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    return {constant for constant in constants if isinstance(constant, str)}


def module_file(name: str) -> Path | None:
    """The file of a module that is installed, or in the working folder."""
    places, origin = [*sys.path, str(Path.cwd())], None
    for part in name.split("."):
        if (spec := PathFinder.find_spec(part, places)) is None:
            return None
        places, origin = list(spec.submodule_search_locations or ()), spec.origin
    return Path(origin) if origin and Path(origin).is_file() else None


def parsed(source: bytes | str) -> ast.Module:
    """The syntax tree; empty if the source has an error, which running it will report."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _imported(source: bytes | str, package: tuple[str, ...]) -> Iterator[str]:
    """Every name that may be a module: for `from a.b import c`, those are a, a.b and a.b.c."""
    for node in ast.walk(parsed(source)):
        if isinstance(node, ast.Import):
            start = []
        elif isinstance(node, ast.ImportFrom):
            start = list(package[: len(package) + 1 - node.level]) if node.level else []
            start += node.module.split(".") if node.module else []
        else:
            continue
        for alias in node.names:
            parts = start + alias.name.split(".")
            if parts[0] not in sys.stdlib_module_names and parts[0] not in _OURS:
                yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
