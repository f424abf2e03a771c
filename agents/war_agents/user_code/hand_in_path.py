"""Giving a hand-in's modules priority over other modules of the same name."""

import pkgutil
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from war_agents.user_code.program import Program
from war_env.failures import is_user_file

# Pickled calls from the parent refer to these, so a hand-in must not shadow them.
_NEEDED_HERE = ("numpy", "war_env", "war_agents", "war_experiments")


def put_own_modules_first(program: Program, hand_in: Path) -> None:
    """Let the hand-in shadow the teacher's modules, and modules that are already imported.

    The script's parent folders count too, so src/strategy.py finds src.helper, as in an editor.
    """
    script = Path(program.place)
    folders = [str(folder) for folder in script.parents if folder.is_relative_to(hand_in)]
    sys.path[:0] = folders
    for package in {file.parent for folder in folders for file in Path(folder).glob("*/*.py")}:
        # Without an __init__.py, the folder would lose to a teacher's module of the same name.
        found = package.name.isidentifier() and PathFinder.find_spec(package.name)
        origin = Path(found.origin) if found and found.origin else hand_in
        if is_user_file(str(origin)) and not origin.is_relative_to(hand_in):
            (package / "__init__.py").touch()
    for module in pkgutil.iter_modules(folders):
        spec = getattr(sys.modules.get(module.name), "__spec__", None)
        # Python itself prefers its built-in and frozen modules to any file.
        if spec and spec.has_location and module.name not in (script.stem, *_NEEDED_HERE):
            for name in [name for name in sys.modules if name.partition(".")[0] == module.name]:
                del sys.modules[name]
