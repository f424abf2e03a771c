"""The file that lets a long run go on where it stopped. docs/commands.md has its formats."""

import dataclasses
import itertools
import json
import math
import os
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from war_agents.user_code.digests import identity
from war_agents.user_code.fingerprint import Fingerprint
from war_env import Agent, Rules, __version__
from war_env.agent import agent_name
from war_env.rules import LIMITS
from war_env.support.checks import InputError, whole_number
from war_env.support.files import check_format, check_writable, write_atomically
from war_experiments.running.runs import Tallies
from war_experiments.stats.tally import Tally

CHECKPOINT_FORMAT = 2
_SECONDS_BETWEEN_SAVES = 1.0


class Checkpoint(Tallies):
    """The tallies of a run, with all that a later run must agree with to go on from them."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        self.path = path
        self._file = Path(path).absolute()  # An agent may change the working folder.
        self.begun_in = CHECKPOINT_FORMAT
        """The format that the run began in. It goes on by the methods of that release."""
        self._settings: dict[str, Any] = {}
        self._fingerprints: list[Fingerprint | None] = []
        self._saved_at, self._trouble = 0.0, ""
        check_writable(path)
        self._read()

    @property
    def seed(self) -> int | None:
        """The seed of the run that wrote the file."""
        return self._settings.get("seed")

    def claim(self, command: str, agents: Sequence[Agent], settings: dict[str, Any]) -> None:
        """Refuse a file that another run wrote, naming the first setting that differs."""
        settings = {"command": command, "agents": list(map(identity, agents)), **settings}
        self._read()  # Another run may have begun while the agents were loading.
        for name, value in settings.items() if self._settings else ():
            if (saved := self._settings.get(name)) != value:
                if isinstance(saved, list):  # Of many agents, name the first that differs.
                    pairs = itertools.zip_longest(saved, value, fillvalue="nobody")
                    saved, value = next(pair for pair in pairs if pair[0] != pair[1])
                raise InputError(
                    f"checkpoint {self.path} is from a run with {name}={saved}, "
                    f"and this run has {name}={value}; use the same settings, or another file"
                )
        self._settings = settings
        if not self.by_duel:  # So that a second run finds the file taken.
            self._save()
            self._saved_at = 0.0

    def check_fingerprints(
        self, agents: Sequence[Agent], fingerprints: Sequence[Fingerprint | None]
    ) -> None:
        """Refuse agents that have changed in ways that their `identity` does not show."""
        if self.by_duel and not self._fingerprints and any(fingerprints):
            warnings.warn(
                f"checkpoint {self.path} has format 1, which cannot tell whether the files that "
                "its agents use have changed",
                stacklevel=1,
            )
        before = self._fingerprints if self.by_duel and self._fingerprints else fingerprints
        for agent, then, now in zip(agents, before, fingerprints, strict=True):
            if then and now and (then.sources != now.sources or not now.plays_like(then)):
                raise InputError(
                    f"checkpoint {self.path} is from a run with agents={agent_name(agent)} as it "
                    "was then: something that it uses has changed; undo that, or use another file"
                )
        self._fingerprints = [then or now for then, now in zip(before, fingerprints, strict=True)]

    def update(self, duel: str, tally: Tally) -> None:
        super().update(duel, tally)
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._save()

    def close(self) -> None:
        """Save for the last time. A run that got nowhere leaves no file."""
        if self.by_duel:
            self._save(last=True)
        elif not self._is_taken():
            self._file.unlink(missing_ok=True)

    def _is_taken(self) -> bool:
        """Whether the file now holds something else than this run."""
        try:
            return Checkpoint(self._file)._settings not in ({}, self._settings)
        except (InputError, OSError):  # Then saving mends it, or says what is wrong.
            return False

    def _save(self, last: bool = False) -> None:
        """Trouble with the file is only a warning, since the run's result does not need it."""
        content = {
            "format": CHECKPOINT_FORMAT,
            "kind": "checkpoint",
            "version": __version__,
            "begun_in": self.begun_in,
            "settings": self._settings,
            "marks": [taken and dataclasses.asdict(taken) for taken in self._fingerprints],
            "duels": {
                duel: vars(tally)
                | {"counts": tally.counts[: tally.deals.bit_length() + 1].tolist()}
                for duel, tally in self.by_duel.items()
            },
        }
        trouble = ""
        try:
            if self._is_taken():
                trouble = "another run has taken it"
            else:
                write_atomically(self._file, json.dumps(content), or_beside=last)
        except OSError as error:
            trouble = str(error.strerror)
        if trouble not in ("", self._trouble):
            warnings.warn(f"cannot save checkpoint {self.path}: {trouble}", stacklevel=1)
        self._saved_at, self._trouble = time.monotonic(), trouble or self._trouble

    def _read(self) -> None:
        path = self.path
        if not self._file.exists() or not (content := self._file.read_bytes()):
            return
        fault = InputError(f"{path} is damaged, or is not a checkpoint; it was left as it is")
        try:
            stored = json.loads(content)
        except (RecursionError, ValueError):
            raise fault from None
        check_format(stored, CHECKPOINT_FORMAT, f"checkpoint {path}")
        try:
            settings = dict(stored["settings"])
            # A rule that came after the file was written had its default then.
            self._settings = dataclasses.asdict(Rules()) | settings
            whole_number("seed", settings["seed"], 0)
            begun_in = 1 if stored["format"] == 1 else stored["begun_in"]
            self.begun_in = whole_number("begun_in", begun_in, 1, CHECKPOINT_FORMAT)
            marks = () if stored["format"] == 1 else stored["marks"]
            self._fingerprints = [_fingerprint(saved) for saved in marks]
            if len(self._fingerprints) not in (0, len(list(settings["agents"]))):
                raise fault
            self.by_duel = {
                duel: _tally(saved, settings, stored["format"])
                for duel, saved in stored["duels"].items()
            }
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            raise fault from None


def _fingerprint(saved: Any) -> Fingerprint | None:
    if saved is None:
        return None
    return Fingerprint(str(saved["sources"]), tuple(map(str, saved["actions"])))


def _tally(saved: dict[str, Any], settings: dict[str, Any], format_number: int) -> Tally:
    """Raise unless the run could have counted this."""
    players = whole_number("players", settings["players"], *LIMITS["players"])
    counts = Tally.empty(players).counts
    rows = [[whole_number("a count", count, 0, 2**48) for count in row] for row in saved["counts"]]
    counts[: len(rows)] = np.reshape(rows, (len(rows), counts.shape[1]))
    deals = whole_number("deals", int(counts.sum()), 1, settings["games"] // players)
    tally = Tally(counts, whole_number("unfinished", saved["unfinished"], 0, deals * players))
    # The deals are the first ones, so they fill the blocks in turn.
    ends = np.minimum(2 ** np.arange(len(counts), dtype=np.int64), deals)
    possible = np.array_equal(np.cumsum(counts.sum(axis=1)), ends)
    if format_number == 1:
        tally = tally.as_one_match()
    else:
        tally = dataclasses.replace(
            tally,
            matches=whole_number("matches", saved["matches"], 1, deals),
            size_squares=whole_number("size_squares", saved["size_squares"], deals, deals**2),
            score_squares=float(saved["score_squares"]),
        )
    if not (possible and math.isfinite(tally.score_squares) and tally.score_squares >= 0):
        raise ValueError
    return tally
