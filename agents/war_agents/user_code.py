"""Running a user's file or module, so that one agent's code never stands in for another's."""

import contextlib
import hashlib
import importlib
import itertools
import sys
import types
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from war_agents.imports import is_users

_FILES_RUN = itertools.count()
_ADDED_BY_AGENTS: set[str] = set()


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def run_file(content: str, path: str, helpers: Iterable[str] = ()) -> types.ModuleType:
    """Run a file's content as a new module. `helpers` are the neighbours that it imports."""
    # A name of its own keeps `random.py`, or two students' `agent.py`, from hiding another.
    module = types.ModuleType(f"_war_agent_{next(_FILES_RUN)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    with neighbours_of(path, helpers):
        exec(compile(content, path, "exec"), vars(module))
    return module


@contextlib.contextmanager
def neighbours_of(path: str, helpers: Iterable[str] = ()) -> Iterator[None]:
    """Let the modules beside a file be imported, and forget them afterwards.

    Another agent, or the caller, may have a `helper.py` too. This file gets its own, as it is on
    disk now, unless an installed library has that name.
    """
    folder = Path(path).parent
    names = {name for name in helpers if "." not in name and not _is_installed(name)}
    finder: Any = _Neighbours(folder, names)
    set_aside = {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in names}
    hidden = [place for place in sys.path if place in _ADDED_BY_AGENTS]
    sys.path[:] = searched = [place for place in sys.path if place not in hidden]
    before = set(sys.modules)
    sys.meta_path.insert(0, finder)
    try:
        with _searching(folder):
            yield
    finally:
        sys.meta_path.remove(finder)
        # What it put on the path stays, since it may import from there as it plays.
        added = [place for place in sys.path if place not in searched]
        _ADDED_BY_AGENTS.update(added)
        sys.path += [place for place in hidden if place not in added]
        new = set(sys.modules) - before
        own = {
            n
            for n in new
            if "." not in n and any(_is_from(n, Path(f)) for f in (str(folder), *added))
        }
        for name in new:
            if name.partition(".")[0] in own:
                del sys.modules[name]
        sys.modules.update(set_aside)


@dataclass(frozen=True)
class _Neighbours:
    folder: Path
    names: set[str]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(self.folder)]) if name in self.names else None


def _is_installed(name: str) -> bool:
    spec = PathFinder.find_spec(name)
    return bool(spec and spec.origin and not is_users(spec.origin))


def import_module(name: str) -> types.ModuleType:
    """Import a module that is installed, or in the working folder."""
    with _searching(Path.cwd()):
        return importlib.import_module(name)


def module_file(name: str) -> Path | None:
    """A module's file, found without running anything."""
    places, origin = [*sys.path, str(Path.cwd())], None
    for part in name.split("."):
        if (spec := PathFinder.find_spec(part, places)) is None:
            return None
        places, origin = list(spec.submodule_search_locations or ()), spec.origin
    return Path(origin) if origin and Path(origin).is_file() else None


def module_digest(name: str) -> str:
    """A digest of a module's file; empty if there is none."""
    return digest_of(file.read_bytes()) if (file := module_file(name)) else ""


def _is_from(name: str, folder: Path) -> bool:
    spec = getattr(sys.modules[name], "__spec__", None)
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    wanted = {(folder / name).resolve(), (folder / f"{name}.py").resolve()}
    return any(place and Path(place).resolve() in wanted and is_users(place) for place in places)


@contextlib.contextmanager
def _searching(folder: Path) -> Iterator[None]:
    """Let imports find a folder's modules, after all the installed ones."""
    added = str(folder) not in sys.path
    if added:
        sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        if added and str(folder) in sys.path:
            sys.path.remove(str(folder))
