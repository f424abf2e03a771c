"""What a release's user pages show: its names, arguments, flags and JSON keys.

`python documented.py FOLDER` stores them for this checkout. It needs the `train` extra.
"""

import contextlib
import importlib
import inspect
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import typer

from helpers import ROOT, WAR
from war_env.gym_env import WarEnv
from war_env.rules import FIELDS
from war_env.vector_env import WarVectorEnv

MODULES = ("war_env", "war_env.war_v0", "war_agents", "war_experiments")
COMMANDS = {
    "no-edge": "--games 2 --seed 1",
    "duel": "slot0 --games 2 --seed 1",
    "tournament": "slot0 slot1 --games 2 --seed 1",
    "simulate": "--games 2 --seed 1",
    "solve": "--ranks 2 --suits 2",
    "study": "luck --games 100 --seed 1",
    "watch": "--seed 1",
    "play": "--ranks 2 --suits 1 --seed 1",
    "prove": "--margin 0.4 --seed 1",
    "audit": "pipeline.py --seed 1",
    "report": "--quick --seed 1",
    "lessons": "lessons",
    "class": "--save war.html",
    "train": "--steps 1 --games 2 --seed 1",
}
# It learns, in a vector env, since a check has its figures only if it applies.
PIPELINE_FILE = (ROOT / "experiments" / "benchmarks" / "numpy_pipeline.py").read_text("utf-8")


def json_command(command):
    """The arguments that have a command print its JSON. The audit needs `PIPELINE_FILE`."""
    return [command, *COMMANDS[command].split(), "--json"]


def public_names():
    modules = map(importlib.import_module, MODULES)
    names = {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}
    return names | {"gymnasium": WarEnv, "gymnasium-vector": WarVectorEnv}


def parameters(function):
    """Each parameter's name, kind and default. Only a plain default can be compared."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        return repr(value) if isinstance(value, str | int | float | None) else "optional"

    listed = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name, default(each.default)] for each in listed]


def surface(names):
    """The parameters of each of these names and of each class's own members; None for a value."""
    found = {}
    for name, value in names.items():
        ours = str(getattr(value, "__module__", "")).startswith("war_")
        plain_class = inspect.isclass(value) and not issubclass(value, Exception)
        found[name] = (
            parameters(value) if ours and (plain_class or inspect.isfunction(value)) else None
        )
        for base in value.__mro__[::-1] if ours and inspect.isclass(value) else ():
            for member in vars(base) if base.__module__.startswith("war_") else ():
                if not member.startswith("_"):
                    found_member = getattr(value, member)
                    found[f"{name}.{member}"] = (
                        parameters(found_member) if inspect.isroutine(found_member) else None
                    )
    return found


def flags():
    from war_experiments.cli import app

    return {
        name: {
            flag: repr(each.default).replace("WindowsPath", "PosixPath")
            for each in command.params
            for flag in each.opts
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def json_keys(content, path=""):
    if isinstance(content, dict):
        inner = (json_keys(value, f"{path}.{key}") for key, value in content.items())
        return {f"{path}.{key}" for key in content}.union(*inner)
    items = content if isinstance(content, list) else ()
    return set().union(*(json_keys(item, f"{path}[]") for item in items))


def assert_callable_as(name, now, shown):
    """A call that fitted the parameters that were `shown` means the same with those `now`."""
    for place, (parameter, kind, default) in enumerate(shown or ()):
        (found,) = (each for each in now if each[0] == parameter)
        assert found[2] == default, (name, parameter)
        if kind.startswith("POSITIONAL"):
            assert now[place] == [parameter, kind, default], (name, parameter)


def shown_in(root, names, all_flags, keys):
    """Those of the names, flags and JSON keys that stand as code on a user's page."""
    pages = {}
    for page in (root / "README.md", *root.glob("docs/*.md"), *root.glob("agents/training/*.py")):
        text = page.read_text("utf-8")
        code = text if page.suffix == ".py" else " ".join(re.findall("`+[^`]+`+", text))
        pages[page.stem] = set(re.findall(r"--[\w-]+|\w+", code))
    del pages["development"]
    anywhere = set().union(*pages.values())
    shown_flags = {word for word in anywhere if word.startswith("--")}
    shown_flags |= {f"--{field.replace('_', '-')}" for field in FIELDS}  # "Each field as a flag."

    def shown_parameters(name, listed):
        """A parameter keeps its position only if all those before it are shown too."""
        word = name.rpartition(".")[2].removesuffix("-vector")
        beside = [words for stem, words in pages.items() if word in words and stem != "commands"]
        kept = []
        for place, (parameter, kind, default) in enumerate(listed):
            if parameter == "self" or any(parameter in words for words in beside):
                kept.append([parameter, kind if place == len(kept) else "KEYWORD_ONLY", default])
        return kept

    return {
        "names": {
            name: listed and shown_parameters(name, listed)
            for name, listed in names.items()
            if name.rpartition(".")[2].removesuffix("-vector") in anywhere
        },
        "flags": {
            command: {flag: default for flag, default in each.items() if flag in shown_flags}
            for command, each in all_flags.items()
        },
        "json": {
            command: [key for key in each if set(re.findall(r"\w+", key)) <= anywhere]
            for command, each in keys.items()
        },
    }


def _printed_keys(command):
    arguments = [*WAR, *json_command(command)]
    done = subprocess.run(arguments, input=b"", stdout=subprocess.PIPE, check=False)
    return sorted(json_keys(json.loads(done.stdout)))


if __name__ == "__main__":
    from war_env.sb3 import WarVecEnv

    target = Path(sys.argv[1], "documented.json").resolve()
    with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
        Path("pipeline.py").write_text(PIPELINE_FILE)
        keys = {command: _printed_keys(command) for command in COMMANDS}
    names = surface(public_names() | {"WarVecEnv": WarVecEnv})
    with target.open("x") as file:
        json.dump(shown_in(ROOT, names, flags(), keys), file)
