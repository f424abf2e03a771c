"""The file that lets a long duel or tournament go on where it stopped."""

import itertools
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from war_env import Agent, __version__
from war_env._support.checks import InputError
from war_env._support.files import check_format, check_writable, write_atomically
from war_experiments.running.identity import identity
from war_experiments.stats.intervals import Tally

CHECKPOINT_FORMAT = 1
_SECONDS_BETWEEN_SAVES = 1.0


class Checkpoint:
    """The tally so far of each duel of a run. Without a path it keeps them in memory only."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._path = path
        self._settings: dict[str, Any] = {}
        self._tallies: dict[str, Tally] = {}
        self._saved_at = 0.0
        if path is not None:
            check_writable(path)
            if Path(path).exists() and Path(path).stat().st_size:
                self._read(Path(path))

    @property
    def seed(self) -> int | None:
        """The seed of the run that wrote the file."""
        return self._settings.get("seed")

    def claim(self, command: str, agents: Sequence[Agent], settings: dict[str, Any]) -> None:
        """Refuse a file that another run wrote, naming the first setting that differs."""
        if self._path is None:
            return
        settings = {"command": command, "agents": list(map(identity, agents)), **settings}
        for name, value in settings.items() if self._settings else ():
            if (saved := self._settings.get(name)) != value:
                if isinstance(saved, list):  # Of many agents, name the first that differs.
                    pairs = itertools.zip_longest(saved, value, fillvalue="nobody")
                    saved, value = next(pair for pair in pairs if pair[0] != pair[1])
                raise InputError(
                    f"checkpoint {self._path} is from a run with {name}={saved}, "
                    f"and this run has {name}={value}; use the same settings, or another file"
                )
        self._settings = settings

    def tally(self, duel: str, players: int) -> Tally:
        return self._tallies.get(duel) or Tally.empty(players)

    def update(self, duel: str, tally: Tally) -> None:
        self._tallies[duel] = tally
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        if self._path is None or not self._tallies:
            return
        duels = {
            duel: {
                "unfinished": tally.unfinished,
                "counts": tally.counts[: tally.deals.bit_length() + 1].tolist(),
            }
            for duel, tally in self._tallies.items()
        }
        header = {"format": CHECKPOINT_FORMAT, "kind": "checkpoint", "version": __version__}
        write_atomically(
            self._path, json.dumps({**header, "settings": self._settings, "duels": duels})
        )
        self._saved_at = time.monotonic()

    def _read(self, path: Path) -> None:
        fault = InputError(f"{path} is damaged, or is not a checkpoint; it was left as it is")
        try:
            stored = json.loads(path.read_bytes())
        except ValueError:
            raise fault from None
        check_format(stored, CHECKPOINT_FORMAT, f"checkpoint {path}")
        try:
            self._settings = dict(stored["settings"])
            for duel, saved in stored["duels"].items():
                counts = Tally.empty(self._settings["players"]).counts
                rows = np.array(saved["counts"], np.int64)
                if rows.shape[1:] != counts.shape[1:] or rows.min() < 0:
                    raise fault
                counts[: len(rows)] = rows
                self._tallies[duel] = Tally(counts, int(saved["unfinished"]))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            raise fault from None
