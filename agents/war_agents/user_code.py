"""Running a user's file or module, so that one agent's code never stands in for another's."""

import contextlib
import hashlib
import importlib
import itertools
import sys
import types
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

_FILES_RUN = itertools.count()


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def run_file(content: bytes, path: str) -> types.ModuleType:
    """Run a file's content as a new module, which may import its neighbours."""
    # A name of its own keeps `random.py`, or two students' `agent.py`, from hiding another.
    module = types.ModuleType(f"_war_agent_{next(_FILES_RUN)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    with neighbours_of(path):
        exec(compile(content, path, "exec"), vars(module))
    return module


@contextlib.contextmanager
def neighbours_of(path: str) -> Iterator[None]:
    """Let the modules beside a file be imported, and forget them afterwards."""
    folder, before = Path(path).parent, set(sys.modules)
    try:
        with _searching(folder):
            yield
    finally:
        # The next agent may have a `helper.py` too, and must get its own.
        added = set(sys.modules) - before
        neighbours = {name for name in added if "." not in name and _is_from(name, folder)}
        for name in added:
            if name.partition(".")[0] in neighbours:
                del sys.modules[name]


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
    return any(place in (str(folder / name), str(folder / f"{name}.py")) for place in places)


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
