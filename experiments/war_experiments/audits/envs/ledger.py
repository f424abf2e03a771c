"""A log of the envs' events. Each process of a training appends to a separate file."""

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
"""The events: an env was made; an episode had its first step; a player made a choice."""
INTERFACES = ("Gymnasium", "Parallel", "AEC")
GYMNASIUM, PARALLEL, AEC = range(3)

ENTRY = np.dtype(
    [
        ("time", "<f8"),
        ("env", "<u8"),  # Identifies the env instance. Only DEALT sets this field and the next two.
        ("deal", "<u8"),  # Determines all of an episode's randomness.
        ("same_step", "?"),  # Whether the reset looked like a same-step autoreset.
        ("event", "u1"),
        ("interface", "u1"),
        ("spec", "u1"),  # Index into `episode_specs`. Only CHOSE sets this field and the rest.
        ("player", "u1"),
        ("cue", "u1"),
        ("sound", "?"),
    ]
)
_pack = struct.Struct("<dQQ?BBBBB?").pack


def log_made(interface: int) -> None:
    _write(_pack(time.time(), 0, 0, False, MADE, interface, 0, 0, 0, False))


def log_deal(interface: int, env: object, deal: int, row: int = 0, same_step: bool = False) -> None:
    """`row` tells apart the games of a vector env."""
    env_key = hash((os.getpid(), id(env), row)) % 2**64
    _write(_pack(time.time(), env_key, deal, same_step, DEALT, interface, 0, 0, 0, False))


def log_choice(interface: int, spec: int, player: int, cue: int, sound: bool) -> None:
    _write(_pack(time.time(), 0, 0, False, CHOSE, interface, spec, player, cue, sound))


def _write(entry: bytes) -> None:
    folder = os.environ.get(FOLDER)
    if folder:
        _file(folder, os.getpid()).write(entry)


@functools.lru_cache(maxsize=1)
def _file(folder: str, process: int) -> BinaryIO:
    """Unbuffered, since an env may never be closed."""
    return open(os.path.join(folder, str(process)), "ab", buffering=0)


class Reader:
    """Reads a ledger, each entry once."""

    def __init__(self, folder: str | Path) -> None:
        self._folder = Path(folder)
        self._entries_read: dict[Path, int] = {}

    def take(self) -> NDArray[np.void]:
        """The entries that were logged since the last call, in the order of their times."""
        parts = [np.zeros(0, ENTRY)]
        for file in self._folder.iterdir():
            skip = self._entries_read.get(file, 0)
            parts.append(np.fromfile(file, ENTRY, offset=skip * ENTRY.itemsize))
            self._entries_read[file] = skip + len(parts[-1])
        entries = np.concatenate(parts)
        return entries[np.argsort(entries["time"], kind="stable")]
