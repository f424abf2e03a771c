"""The deals that the trial envs play, in whichever process a pipeline runs them."""

import contextlib
import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Deals: TypeAlias = NDArray[np.uint64]
"""A number for each game that was played; the same deal has the same."""

FOLDER = "WAR_AUDIT_LEDGER"
"""The environment variable that names the ledger's folder. New processes inherit it."""


def note_deals(deals: Deals) -> None:
    """Write them at once, since an env may never be closed."""
    if len(deals) and (folder := os.environ.get(FOLDER)):
        with open(os.path.join(folder, str(os.getpid())), "ab", buffering=0) as file:
            file.write(deals.tobytes())


def take_deals() -> Deals:
    """The deals that were noted since the last call."""
    parts = [np.zeros(0, np.uint64)]
    for file in Path(os.environ[FOLDER]).iterdir():
        parts.append(np.fromfile(file, np.uint64))
        with contextlib.suppress(PermissionError):  # Windows, if an env is still playing.
            file.unlink()
    return np.concatenate(parts)
