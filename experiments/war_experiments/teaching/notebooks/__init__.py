"""The notebooks, and copying them to a student's folder."""

import os
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from war_env.support.files import check_writable, write_atomically


@dataclass(frozen=True)
class CopyResult:
    """`files` were written. `kept` differed from the shipped notebooks and were left alone."""

    files: tuple[Path, ...]
    kept: tuple[Path, ...]


def copy_lessons(folder: str | os.PathLike[str], force: bool = False) -> CopyResult:
    """Copy the notebooks into `folder`. An edited notebook is replaced only with `force`."""
    shipped = {
        Path(folder, source.name): source.read_bytes()
        for source in resources.files(__name__).iterdir()
        if source.name.endswith(".ipynb")
    }
    for path in shipped:
        check_writable(path)
    files, kept = [], []
    for path, content in sorted(shipped.items()):
        if path.exists() and not force and path.read_bytes() != content:
            kept.append(path)
        else:
            write_atomically(path, content)
            files.append(path)
    return CopyResult(tuple(files), tuple(kept))
