"""The file that lets a long run go on where it stopped. docs/commands.md has its formats."""

import dataclasses
import itertools
import json
import math
import os
import re
import shutil
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from war_env import Rules, __version__
from war_env.rules import LIMITS
from war_env.support.checks import InputError, whole_number
from war_env.support.files import check_format, check_writable, write_atomically
from war_experiments.duels.long_runs.agent_changes import Present, Stored, change_in, doubt_about
from war_experiments.duels.tallies import Tallies, Usage
from war_experiments.output.earlier_results import new_folder_aside
from war_experiments.stats.tally import Tally

CHECKPOINT_FORMAT = 3
_SECONDS_BETWEEN_SAVES = 1.0
_TOURNAMENTS = ("round robin", "leaderboard")


class Checkpoint(Tallies):
    """The tallies of a run, with all that a later run must agree with to go on from them.

    A run calls `check_settings`, `find` and `take_over`, and only the last may touch the file.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        self.path = path
        self._file = Path(path).absolute()  # An agent may change the working folder.
        self.begun_in = CHECKPOINT_FORMAT
        """The format that the run began in. It goes on by the methods of that release."""
        self._settings: dict[str, Any] = {}
        self._names: list[str] | None = None
        self._agents: list[Stored] = []
        self._saved_at, self._trouble = 0.0, ""
        check_writable(path)
        self._read()

    @property
    def seed(self) -> int | None:
        """The seed of the run that wrote the file."""
        return self._settings.get("seed")

    def check_settings(self, command: str, settings: dict[str, Any]) -> None:
        """Refuse a file that another run wrote, naming the first setting that differs."""
        for name, value in {"command": command, **settings}.items() if self._settings else ():
            if (saved := self._settings.get(name)) != value:
                raise self._refusal(name, saved, value)

    def find(self, command: str, names: Sequence[str], identities: Sequence[str]) -> dict[int, int]:
        """For each agent that the file knows, its place there. A tournament's may come and go."""
        if not self._settings:
            return {}
        then, now = self._names, names
        if then is None:  # Earlier formats hold the agents' own names, and not a tournament's.
            then, now = (
                list(map(_name_in, each)) for each in (self._settings["agents"], identities)
            )
        places = {name: place for place, name in enumerate(_counted(then))}
        found = {index: places[name] for index, name in enumerate(_counted(now)) if name in places}
        if len(found) < 2 if command in _TOURNAMENTS else list(then) != list(now):
            pairs = itertools.zip_longest(then, now, fillvalue="nobody")
            raise self._refusal("agents", *next(pair for pair in pairs if pair[0] != pair[1]))
        return found

    def files_of(self, place: int) -> list[str]:
        return list(self._agents[place].files or ())

    def take_over(
        self, command: str, settings: dict[str, Any], names: Sequence[str], now: Sequence[Present]
    ) -> None:
        """Keep the games of the agents that are shown to be the same, and save."""
        self._read()  # Another run may have begun while the agents were loading.
        self.check_settings(command, settings)
        identities = [agent.identity for agent in now]
        places = self.find(command, names, identities)
        have_played = {int(place) for duel in self.by_duel for place in duel.split("-")[:2]}
        same, lines = {}, []
        for index, place in places.items():
            if place not in have_played:
                continue
            if cause := self._difference(command, names[index], self._agents[place], now[index]):
                lines.append(f"{names[index]} plays its duels again, since {cause}")
            else:
                same[index] = place
        if have_played - set(same.values()):
            aside = new_folder_aside(Path(self.path).parent) / self._file.name
            lines.append(f"the checkpoint was copied to {shutil.copy2(self._file, aside)} first")

        self._keep_games_of(same)
        self._agents = [
            _as_stored(agent, self._agents[same[index]] if index in same else None)
            for index, agent in enumerate(now)
        ]
        for index, agent in enumerate(self._agents):
            self.files[index] = dict(agent.files or {})
            self.passed_over[index] = set(agent.passed_over)
        self._names = list(names)
        self._settings = {"command": command, "agents": identities, **settings}
        self._save(is_first=True)  # So that a second run finds the file taken.
        self._saved_at = 0.0
        for line in lines:
            warnings.warn(line, stacklevel=1)

    def add(self, duel: str, sides: Sequence[int], tally: Tally, usage: Sequence[Usage]) -> None:
        super().add(duel, sides, tally, usage)
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._save()

    def close(self) -> None:
        """Save for the last time. A run that got nowhere leaves no file."""
        if self.by_duel:
            self._save(is_last=True)
        elif not self._is_taken():
            self._file.unlink(missing_ok=True)

    def _difference(self, command: str, name: str, then: Stored, now: Present) -> str | None:
        """Why its games cannot be used. A duel refuses a known change, which may be undone."""
        if then.files is None:
            return doubt_about(then, now)
        if (change := change_in(then, now)) and command not in _TOURNAMENTS:
            raise InputError(
                f"checkpoint {self.path} is from a run with agents={name} as it was then, and "
                f"{change}; undo that, or use another file"
            )
        return change

    def _keep_games_of(self, places: Mapping[int, int]) -> None:
        """Drop the others' duels, and name the rest by the agents' places in this run."""
        index_of = {str(place): str(index) for index, place in places.items()}
        by_duel, seconds = self.by_duel, dict(self.seconds)
        self.by_duel = {}
        self.seconds.clear()
        for duel, tally in by_duel.items():
            one, other, *rest = duel.split("-")
            if one in index_of and other in index_of:
                key = "-".join([index_of[one], index_of[other], *rest])
                self.by_duel[key], self.seconds[key] = tally, seconds[duel]

    def _refusal(self, name: str, saved: object, value: object) -> InputError:
        return InputError(
            f"checkpoint {self.path} is from a run with {name}={saved}, "
            f"and this run has {name}={value}; use the same settings, or another file"
        )

    def _is_taken(self) -> bool:
        """Whether the file now holds something else than this run."""
        try:
            return Checkpoint(self._file)._settings not in ({}, self._settings)
        except (InputError, OSError):  # Then saving mends it, or says what is wrong.
            return False

    def _save(self, is_first: bool = False, is_last: bool = False) -> None:
        """Trouble with the file is only a warning, since the run's result does not need it."""
        content = {
            "format": CHECKPOINT_FORMAT,
            "kind": "checkpoint",
            "version": __version__,
            "begun_in": self.begun_in,
            "settings": self._settings,
            "names": self._names,
            "marks": [self._mark_of(index) for index in range(len(self._agents))],
            "duels": {
                duel: vars(tally)
                | {"counts": tally.counts[: tally.deals.bit_length() + 1].tolist()}
                | {"seconds": self.seconds[duel]}
                for duel, tally in self.by_duel.items()
            },
        }
        trouble = ""
        try:
            if not is_first and self._is_taken():
                trouble = "another run has taken it"
            else:
                write_atomically(self._file, json.dumps(content), or_beside=is_last)
        except OSError as error:
            trouble = str(error.strerror)
        if trouble not in ("", self._trouble):
            warnings.warn(f"cannot save checkpoint {self.path}: {trouble}", stacklevel=1)
        self._saved_at, self._trouble = time.monotonic(), trouble or self._trouble

    def _mark_of(self, index: int) -> dict[str, Any] | None:
        agent = self._agents[index]
        if agent.sources is None:
            return None
        mark: dict[str, Any] = {"sources": agent.sources, "actions": agent.actions or ()}
        if agent.files is not None:
            mark |= {"files": self.files[index], "named_files": agent.named_files}
        return mark | {"passed_over": sorted(self.passed_over[index])}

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
            self._agents = _agents_in(stored)
            if stored["format"] > 2:
                pairs = zip(stored["names"], self._agents, strict=True)
                self._names = [str(name) for name, _ in pairs]
            for duel, saved in stored["duels"].items():
                for place in duel.split("-")[:2]:
                    whole_number("a place", int(place), 0, len(self._agents) - 1)
                self.by_duel[duel] = _tally(saved, settings, stored["format"])
                one, other = map(float, saved.get("seconds", (0, 0)))
                self.seconds[duel] = one, other
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            raise fault from None


def _agents_in(stored: dict[str, Any]) -> list[Stored]:
    identities = list(map(str, stored["settings"]["agents"]))
    marks = stored["marks"] if stored["format"] > 1 else ()
    agents = list(
        itertools.starmap(
            Stored.from_json, zip(identities, marks or [None] * len(identities), strict=True)
        )
    )
    if stored["version"] == "0.2.0":  # It ran only some of a notebook's cells for the probes.
        return [
            dataclasses.replace(agent, actions=None) if ".ipynb" in agent.identity else agent
            for agent in agents
        ]
    return agents


def _as_stored(now: Present, then: Stored | None) -> Stored:
    """`then` is what the file knew of it, if it is the same agent."""
    if (fingerprint := now.fingerprint) is None:
        return then or Stored(now.identity)
    return Stored(
        now.identity,
        fingerprint.sources,
        fingerprint.actions,
        {**fingerprint.files, **(now.files if then else {})},
        fingerprint.named_files,
        then.passed_over if then else (),
    )


def _name_in(identity: str) -> str:
    return re.sub(r" \((\w{16}|none|)\)$", "", identity)


def _counted(names: Sequence[str]) -> list[tuple[str, int]]:
    """Each name with its count so far, which tells namesakes apart."""
    return [(name, names[:place].count(name)) for place, name in enumerate(names)]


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
