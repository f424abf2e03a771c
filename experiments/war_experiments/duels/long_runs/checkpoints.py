"""A run's tallies, kept in a file so that the run can resume where it stopped."""

import dataclasses
import itertools
import json
import os
import shutil
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from war_agents.user_code.usage import Usage
from war_env import __version__
from war_env.support.checks import InputError
from war_env.support.files import check_writable, write_atomically
from war_experiments.duels.long_runs.agent_changes import CurrentAgent, StoredAgent, describe_change
from war_experiments.duels.long_runs.checkpoint_file import CHECKPOINT_FORMAT, read_checkpoint
from war_experiments.duels.long_runs.old_formats import doubt_about, name_in
from war_experiments.duels.plan import Plan
from war_experiments.duels.tallies import Tallies
from war_experiments.output.earlier_results import new_backup_folder
from war_experiments.stats.tally import Tally

_SECONDS_BETWEEN_SAVES = 1.0
_TOURNAMENTS = ("round robin", "leaderboard")


class Checkpoint(Tallies):
    """A run calls `check_settings`, `find` and then `take_over`, which is the first to write.

    An agent's *place* is its index in the file, and its *index* is the one in this run.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        check_writable(path)
        self._path = path
        self._file = Path(path).absolute()  # An agent may change the working folder.
        self._saved = read_checkpoint(self._file, path)
        self._saved_at, self._last_warning = 0.0, ""

    @property
    def seed(self) -> int | None:
        return self._saved.settings.get("seed")

    @property
    def begun_in(self) -> int:
        return self._saved.begun_in

    def check_settings(self, plan: Plan) -> None:
        """Refuse a file that another run wrote, naming the first setting that differs."""
        if self._saved.settings:
            for name, value in _settings_of(plan).items():
                if (saved := self._saved.settings.get(name)) != value:
                    raise self._refusal(name, saved, value)

    def find(self, command: str, names: Sequence[str], identities: Sequence[str]) -> dict[int, int]:
        """The place of each agent that the file knows. Only a tournament's agents may change."""
        if not self._saved.settings:
            return {}
        then, now = self._saved.names, list(names)
        if then is None:
            then = list(map(name_in, self._saved.settings["agents"]))
            now = list(map(name_in, identities))
        places = {name: place for place, name in enumerate(_counted(then))}
        found = {index: places[name] for index, name in enumerate(_counted(now)) if name in places}
        is_same_run = len(found) >= 2 if command in _TOURNAMENTS else then == now
        if not is_same_run:
            pairs = itertools.zip_longest(then, now, fillvalue="nobody")
            raise self._refusal("agents", *next(pair for pair in pairs if pair[0] != pair[1]))
        return found

    def files_of(self, place: int) -> list[str]:
        return list(self._saved.agents[place].files or ())

    def take_over(self, plan: Plan, names: Sequence[str], now: Sequence[CurrentAgent]) -> None:
        """Keep the games of the agents that are shown to be unchanged, and save."""
        # Another run may have begun while the agents were loading.
        self._saved = saved = read_checkpoint(self._file, self._path)
        self.check_settings(plan)
        identities = [agent.identity for agent in now]
        have_played = {int(place) for duel in saved.duels for place in duel.split("-")[:2]}
        unchanged, lines = {}, []
        for index, place in self.find(plan.command, names, identities).items():
            if place not in have_played:
                continue
            if cause := self._change(plan.command, names[index], saved.agents[place], now[index]):
                lines.append(f"{names[index]} plays its duels again, since {cause}")
            else:
                unchanged[index] = place
        if have_played - set(unchanged.values()):
            aside = new_backup_folder(Path(self._path).parent) / self._file.name
            lines.append(f"the checkpoint was copied to {shutil.copy2(self._file, aside)} first")

        self._keep_duels_among(unchanged)
        saved.agents = [
            _as_stored(agent, saved.agents[unchanged[index]] if index in unchanged else None)
            for index, agent in enumerate(now)
        ]
        for index, agent in enumerate(saved.agents):
            self.usage_by_agent[index] = Usage(0, agent.files or {}, frozenset(agent.passed_over))
        saved.names = list(names)
        saved.settings = {"agents": identities, **_settings_of(plan)}
        self._save(is_first=True)  # So that a second run finds the file taken.
        self._saved_at = 0.0
        for line in lines:
            warnings.warn(line, stacklevel=1)

    def add(self, duel: str, sides: Sequence[int], tally: Tally, usage: Sequence[Usage]) -> None:
        super().add(duel, sides, tally, usage)
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._save()

    def close(self) -> None:
        """Save for the last time. A run that played nothing leaves no file."""
        if self.by_duel:
            self._save(is_last=True)
        elif not self._is_taken():
            self._file.unlink(missing_ok=True)

    def _change(self, command: str, name: str, then: StoredAgent, now: CurrentAgent) -> str | None:
        """Why an agent's games cannot be kept. A duel is refused, so the user can undo a change."""
        if then.files is None:
            return doubt_about(then, now)
        if (change := describe_change(then, now)) and command not in _TOURNAMENTS:
            raise InputError(
                f"checkpoint {self._path} is from a run with agents={name} as it was then, and "
                f"{change}; undo that, or use another file"
            )
        return change

    def _keep_duels_among(self, places: Mapping[int, int]) -> None:
        index_of = {str(place): str(index) for index, place in places.items()}
        for duel, (tally, usage) in self._saved.duels.items():
            first, second, *rest = duel.split("-")
            if first in index_of and second in index_of:
                key = "-".join([index_of[first], index_of[second], *rest])
                self.by_duel[key], self.usage_by_duel[key] = tally, usage

    def _refusal(self, name: str, saved: object, value: object) -> InputError:
        return InputError(
            f"checkpoint {self._path} is from a run with {name}={saved}, "
            f"and this run has {name}={value}; use the same settings, or another file"
        )

    def _is_taken(self) -> bool:
        """Whether another run has written to the file."""
        try:
            return read_checkpoint(self._file, self._path).settings not in (
                {},
                self._saved.settings,
            )
        except (InputError, OSError):  # Saving then repairs the file, or reports what is wrong.
            return False

    def _save(self, is_first: bool = False, is_last: bool = False) -> None:
        """A failure is only a warning, since the run's result does not need the file."""
        content = {
            "format": CHECKPOINT_FORMAT,
            "kind": "checkpoint",
            "version": __version__,
            "begun_in": self._saved.begun_in,
            "settings": self._saved.settings,
            "names": self._saved.names,
            "marks": [self._mark_of(index) for index in range(len(self._saved.agents))],
            "duels": {
                duel: vars(tally)
                | {"counts": tally.counts[: tally.deals.bit_length() + 1].tolist()}
                | {"seconds": [usage.seconds for usage in self.usage_by_duel[duel]]}
                for duel, tally in self.by_duel.items()
            },
        }
        cause = ""
        try:
            if not is_first and self._is_taken():
                cause = "another run has taken it"
            else:
                write_atomically(self._file, json.dumps(content), copy_if_locked=is_last)
        except OSError as error:
            cause = str(error.strerror)
        if cause not in ("", self._last_warning):
            warnings.warn(f"cannot save checkpoint {self._path}: {cause}", stacklevel=1)
            self._last_warning = cause
        self._saved_at = time.monotonic()

    def _mark_of(self, index: int) -> dict[str, Any] | None:
        """An agent's fingerprint, as the file stores it."""
        agent, usage = self._saved.agents[index], self.usage_by_agent[index]
        if agent.sources is None:
            return None
        mark: dict[str, Any] = {"sources": agent.sources, "actions": agent.actions or ()}
        if agent.files is not None:
            mark |= {"files": usage.files, "named_files": agent.named_files}
        return mark | {"passed_over": sorted(usage.passed_over)}


def _settings_of(plan: Plan) -> dict[str, Any]:
    """What a run must share with a checkpoint to resume it."""
    names = ("seed", "margin", "peek_rate", "until_decided")
    return {
        "command": plan.command,
        **dataclasses.asdict(plan.rules),
        **{name: getattr(plan, name) for name in names},
        "games": plan.deals * plan.rules.players,
    }


def _as_stored(now: CurrentAgent, then: StoredAgent | None) -> StoredAgent:
    """`then` is what the file had stored of the agent, if the agent is unchanged."""
    if (fingerprint := now.fingerprint) is None:
        return then or StoredAgent(now.identity)
    return StoredAgent(
        now.identity,
        fingerprint.sources,
        fingerprint.actions,
        {**fingerprint.files, **(now.files if then else {})},
        fingerprint.named_files,
        then.passed_over if then else (),
    )


def _counted(names: Sequence[str]) -> list[tuple[str, int]]:
    """Each name with its count so far, which tells namesakes apart."""
    return [(name, names[:place].count(name)) for place, name in enumerate(names)]
