"""The command that copies the lessons' notebooks."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from war_env import Rules
from war_experiments.cli import options
from war_experiments.cli.terminal import show
from war_experiments.output.json_object import json_text
from war_experiments.output.names import printable

if TYPE_CHECKING:
    from war_experiments.teaching.notebooks import CopyResult


def lessons(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the notebooks go.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace notebooks that were changed there.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Copy the lessons' notebooks into a folder, and compile what they use."""
    from war_env.precompile import compile_all
    from war_experiments.teaching.notebooks import copy_lessons

    copied = copy_lessons(folder, force)
    compile_all()
    if json:
        paths = {name: list(map(str, files)) for name, files in vars(copied).items()}
        return print(json_text(Rules(), None, **paths))
    show(_lines(copied))


def _lines(copied: "CopyResult") -> list[Text | str]:
    lines: list[Text | str] = [Text(printable(f"Wrote {path}")) for path in copied.files]
    lines += [Text(printable(f"Kept your {path}")) for path in copied.kept]
    if copied.kept:
        lines.append("What was kept differs from the original; --force would replace it.")
    lines.append("Ready for class. To open the notebooks, go to that folder and run: jupyter lab")
    if not find_spec("jupyterlab"):
        lines.append("If you have no Jupyter yet: pip install jupyterlab")
    return lines
