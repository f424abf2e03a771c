"""Moving earlier results aside, so that a new run never overwrites a user's edits."""

import itertools
import os
import shutil
import time
import warnings
from collections.abc import Iterable
from pathlib import Path

from war_env.support.files import write_atomically

FOLDER = "earlier-results"


def write_result(path: str | os.PathLike[str], content: bytes | str) -> None:
    """Write one file. An existing file with different content is moved aside first."""
    file, new = Path(path), content.encode() if isinstance(content, str) else content
    if os.path.isfile(file) and file.read_bytes() != new:
        move_aside(file.parent, [file.name])
    write_atomically(path, new)


def move_aside(folder: Path, names: Iterable[str | Path]) -> None:
    """Move the named files that exist into a new subfolder, and warn with its path."""
    if not (existing := [name for name in names if os.path.isfile(folder / name)]):
        return
    aside = new_backup_folder(folder)
    for name in existing:
        (aside / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            (folder / name).rename(aside / name)
        except OSError:  # On Windows, a file that a spreadsheet has open cannot be moved.
            shutil.copy2(folder / name, aside / name)
    what = f"{existing[0]} was" if len(existing) == 1 else "results were"
    warnings.warn(f"the earlier {what} moved to {aside}", stacklevel=3)


def new_backup_folder(folder: Path) -> Path:
    """A new folder in `folder`, named after the present time."""
    now = time.strftime("%Y-%m-%d_%H-%M-%S")
    for number in itertools.count(1):
        aside = folder / FOLDER / (now if number == 1 else f"{now}_{number}")
        if not os.path.lexists(aside):
            break
    aside.mkdir(parents=True)
    return aside
