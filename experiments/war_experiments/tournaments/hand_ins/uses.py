"""Finding the files that a student's code uses, without running the code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from war_agents.user_code.imports import helpers_of, imported_packages, strings_in
from war_agents.user_code.source import is_code, python_sources


@dataclass(frozen=True)
class Mentions:
    """The modules that some code imports, and the files and folders that its strings may name."""

    modules: set[str]
    names: set[str]

    @classmethod
    def of(cls, sources: Iterable[str]) -> "Mentions":
        sources = list(sources)
        # As in open("data/table.json"), or in the line of `%run helper.ipynb`.
        paths = {re.sub(r"^(-\w+ +)*", "", text).strip("\"' ") for text in strings_in(sources)}
        names = {name for path in paths for name in re.split(r"[/\\]", path)}
        return cls(imported_packages(sources), names)


def used_by(scored: Path, folder: Path, files: Iterable[Path]) -> set[Path]:
    """The `files` that the scored file imports or names, directly or not."""
    others, waiting = set(files) - {scored}, [scored]
    used: set[Path] = set()
    while waiting:
        file = waiting.pop()
        if not is_code(file.name):
            continue
        sources = python_sources(file.read_bytes(), file.name)
        mentions = Mentions.of(sources)
        roots = [root for root in file.parents if root.is_relative_to(folder)]
        found = {path for root in roots for path in helpers_of(sources, file, root).values()}
        # A module in another folder is imported after a change to `sys.path`.
        elsewhere = mentions.modules - {path.stem for path in found}
        found |= {path for path in others if path.suffix == ".py" and path.stem in elsewhere}
        found |= {path for path in others if path.name in mentions.names}
        waiting += found & others - used
        used |= found & others
    return used
