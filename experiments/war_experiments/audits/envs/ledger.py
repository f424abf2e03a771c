"""What the envs saw, in whichever process a training runs them. Each process appends to a file."""

from __future__ import annotations

import functools
import os
import struct
import time
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

FOLDER = "WAR_AUDIT_LEDGER"
"""The environment variable that names the ledger's folder. New processes inherit it."""

MADE, DEALT, CHOSE = range(3)
"""The events: an env was made; an episode had its first step; a player made a design's choice."""
INTERFACES = ("Gymnasium", "Parallel", "AEC")
GYMNASIUM, PARALLEL, AEC = range(3)

ENTRY = np.dtype(
    [
        ("time", "<f8"),
        ("copy", "<u8"),  # Which env. Only DEALT has this, and the next two.
        ("deal", "<u8"),  # All of an episode's chance follows from this number.
        ("at_once", "?"),  # Whether the reset came before another copy's step.
        ("event", "u1"),
        ("interface", "u1"),
        ("design", "u1"),  # Its place in the mix. Only CHOSE has this, and those after it.
        ("player", "u1"),
        ("cue", "u1"),
        ("sound", "?"),
    ]
)
_pack = struct.Struct("<dQQ?BBBBB?").pack


def note_made(interface: int) -> None:
    _write(_pack(time.time(), 0, 0, False, MADE, interface, 0, 0, 0, False))


def note_deal(interface: int, env: object, deal: int, row: int = 0, at_once: bool = False) -> None:
    """`row` tells apart the games of a vector env."""
    copy = hash((os.getpid(), id(env), row)) % 2**64
    _write(_pack(time.time(), copy, deal, at_once, DEALT, interface, 0, 0, 0, False))


def note_choice(interface: int, design: int, player: int, cue: int, sound: bool) -> None:
    _write(_pack(time.time(), 0, 0, False, CHOSE, interface, design, player, cue, sound))


def _write(entry: bytes) -> None:
    folder = os.environ.get(FOLDER)
    if folder:
        _file(folder, os.getpid()).write(entry)


@functools.lru_cache(maxsize=1)
def _file(folder: str, process: int) -> BinaryIO:
    """It has no buffer, since an env may never be closed."""
    return open(os.path.join(folder, str(process)), "ab", buffering=0)


class Reader:
    """Reads a ledger, each entry once."""

    def __init__(self, folder: str | Path) -> None:
        self._folder = Path(folder)
        self._entries_read: dict[Path, int] = {}

    def take(self) -> NDArray[np.void]:
        """The entries that were noted since the last call, in the order of their times."""
        parts = [np.zeros(0, ENTRY)]
        for file in self._folder.iterdir():
            done = self._entries_read.get(file, 0)
            parts.append(np.fromfile(file, ENTRY, offset=done * ENTRY.itemsize))
            self._entries_read[file] = done + len(parts[-1])
        entries = np.concatenate(parts)
        return entries[np.argsort(entries["time"], kind="stable")]
