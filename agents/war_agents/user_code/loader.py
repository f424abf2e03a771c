"""Running a program in this process, as Python would, and finding the agent in it."""

import importlib
import linecache
import os
import pickle
import re
import sys
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from war_agents.user_code.program import Program
from war_agents.user_code.source import python_sources, text_of
from war_env import Agent, AgentError, as_agent
from war_env.failures import as_agent_error, error_from
from war_env.support.checks import suggestion


def load_agent(program: Program) -> Agent:
    """Load the agent in a script, a module, a model or a pickled object."""
    if program.kind == "model":
        from war_agents.sb3.models import load_model

        add_to_path(Path(program.place).parent)  # The model may need a module beside it.
        return load_model(program.content, program.name, Path(program.place))
    if program.kind == "object":
        with as_agent_error("unpickling it"):
            agent: Agent = pickle.loads(program.content)
        return agent
    if program.kind == "module":
        sys.path.append(os.getcwd())
        with as_agent_error("loading it"):
            module = importlib.import_module(program.place)
    else:
        module = run_script(program, "loading it")
    return agent_in(module, program)


def run_script(program: Program, what: str) -> ModuleType:
    """Run a .py file as `python file.py` does, but skip its `if __name__ == "__main__"` block.

    The module is named as `multiprocessing` names a script, so the script can start workers.
    """
    source = text_of(program.content)
    module = ModuleType("__mp_main__")
    module.__file__ = program.place
    sys.modules["__main__"] = sys.modules["__mp_main__"] = module
    sys.argv[:] = [program.place]
    add_to_path(Path(program.place).parent)
    # Cache the source, so that errors quote the lines that ran even if the file changes.
    lines = [f"{line}\n" for line in source.split("\n")]
    linecache.cache[program.place] = (len(source), None, lines, program.place)
    with as_agent_error(what):
        exec(compile(source, program.place, "exec", dont_inherit=True), vars(module))
    return module


def agent_in(module: ModuleType, program: Program) -> Agent:
    """The agent that a program names. Without a `strategy`, the module's only function plays."""
    names, attribute = vars(module), program.attribute
    functions = {
        value
        for value in names.values()
        if isinstance(value, FunctionType) and value.__module__ == module.__name__
    }
    found: Any
    if hasattr(module, attribute):
        found = getattr(module, attribute)
    elif attribute == "strategy" and len(functions) == 1 and not _has_def_strategy(program):
        (found,) = functions
    else:
        hint = suggestion(attribute, [name for name in names if not name.startswith("_")])
        raise AgentError(f"it defines no {attribute!r}{hint}")
    if isinstance(found, type):
        with as_agent_error(f"{attribute}()", vars(found).get("__init__")):
            found = found()
    try:
        return agent_of(found)
    except (TypeError, ValueError) as error:
        raise AgentError(str(error)) from None
    except (Exception, SystemExit) as error:  # A property may raise, for example.
        raise error_from(error, "looking at it raised ") from error


def agent_of(player: Any) -> Agent:
    """Like `as_agent`, but also accepts Stable-Baselines3 models."""
    if is_sb3_model(player):
        from war_agents.sb3.models import model_agent

        return model_agent(player)
    return as_agent(player)


def is_sb3_model(player: object) -> bool:
    base = sys.modules.get("stable_baselines3.common.base_class")
    return base is not None and isinstance(player, base.BaseAlgorithm)


def add_to_path(folder: Path) -> None:
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def _has_def_strategy(program: Program) -> bool:
    """Whether the source has a `def strategy`, even in a main block or in a cell that failed."""
    sources = python_sources(program.content, program.place)
    return any(re.search(r"^\s*def +strategy\b", source, re.MULTILINE) for source in sources)
