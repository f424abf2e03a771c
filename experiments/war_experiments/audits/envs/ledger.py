"""The folder through which the audit and a training's processes talk.

The audit writes an `Assignment` there. Each process appends its envs' steps to a file of its own,
and leaves notes.
"""

from __future__ import annotations

import functools
import json
import os
import pickle
import struct
import time
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import episodes

FOLDER = "WAR_AUDIT_LEDGER"
"""The environment variable that names the folder. New processes inherit it."""

NO_CHOICE = 255
ENTRY = np.dtype(
    [
        ("time", "<f8"),
        ("env", "<u8"),  # Identifies the env instance.
        ("deal", "<u8"),  # Determines all of the episode's randomness.
        ("loop", "<i8"),  # Identifies the lines of code that began the episode.
        ("first", "?"),  # Whether this is the episode's first step, of the first player.
        ("autoreset", "?"),  # Whether an autoreset step began the episode.
        ("past_limit", "?"),  # Whether the script played on after the time limit.
        ("player", "u1"),
        ("choice", "u1"),  # An index into the trial's choices, or NO_CHOICE.
        ("cue", "u1"),
        ("sound", "?"),
    ]
)
_pack = struct.Struct("<dQQq???BBB?").pack


class Assignment(NamedTuple):
    """What the processes of one training have to know."""

    trial: episodes.Trial | None
    """None if the training's env is not a decoy."""
    env_id: str
    """The id of the env with War's spaces."""
    module: str = ""
    """The name of the module that stands for a PettingZoo env with War's spaces."""
    replaces_envs: bool = False
    """Whether every other id gives a decoy too."""
    registration: dict[str, Any] | None = None
    """Keywords for `gymnasium.register`, in place of those of the plain decoy."""


def assign(folder: Path, assignment: Assignment) -> None:
    (folder / "assignment").write_bytes(pickle.dumps(assignment, protocol=4))


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """In a training, this package has another name than in the audit."""
        return Assignment if name == Assignment.__name__ else getattr(episodes, name)


def assignment() -> Assignment:
    with open(os.path.join(os.environ[FOLDER], "assignment"), "rb") as file:
        found: Assignment = _Unpickler(file).load()
    return found


def env_key(env: object, row: int = 0) -> int:
    """`row` tells apart the games of a vector env."""
    return hash((os.getpid(), id(env), row)) % 2**64


def log_step(*fields: int) -> None:
    """`fields` are those of `ENTRY`, after the time."""
    folder = os.environ.get(FOLDER)
    if folder:
        _steps_file(folder, os.getpid()).write(_pack(time.time(), *fields))


def log_deal(env: object, deal: int, row: int = 0) -> None:
    """For an env that is no decoy, and logs only the first step of each episode."""
    log_step(env_key(env, row), deal, 0, True, False, False, 0, NO_CHOICE, 0, False)


@functools.lru_cache(maxsize=1)
def _steps_file(folder: str, process: int) -> BinaryIO:
    """Unbuffered, since an env may never be closed."""
    return open(os.path.join(folder, f"{process}.steps"), "ab", buffering=0)


def leave_note(subject: str, **content: Any) -> None:
    folder = os.environ.get(FOLDER)
    if folder:
        with open(os.path.join(folder, f"{os.getpid()}.{subject}"), "a", encoding="utf-8") as file:
            file.write(json.dumps({"time": time.time(), **content}) + "\n")


class Reader:
    """Reads a ledger, each step once."""

    def __init__(self, folder: str | Path) -> None:
        self._folder = Path(folder)
        self._entries_read: dict[Path, int] = {}

    def take(self) -> NDArray[np.void]:
        """The steps that were logged since the last call, in the order of their times."""
        parts = [np.zeros(0, ENTRY)]
        for file in self._folder.glob("*.steps"):
            skip = self._entries_read.get(file, 0)
            count = file.stat().st_size // ENTRY.itemsize - skip
            parts.append(np.fromfile(file, ENTRY, count, offset=skip * ENTRY.itemsize))
            self._entries_read[file] = skip + count
        entries = np.concatenate(parts)
        return entries[np.argsort(entries["time"], kind="stable")]

    def notes(self, subject: str) -> list[dict[str, Any]]:
        """In the order of their times. A note that is still being written is left out."""
        texts = [file.read_text("utf-8") for file in self._folder.glob(f"*.{subject}")]
        notes = [json.loads(line) for text in texts for line in text.split("\n")[:-1]]
        return sorted(notes, key=lambda note: note["time"])
