"""Reading a ledger: how often each choice was sound, as the training went on.

The audit looks at a training whenever it has grown by a quarter. A look judges the last fifth of
the steps, so no two looks share a choice, and their errors are independent.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from war_experiments.audits.envs.episodes import Trial

Entries: TypeAlias = NDArray[np.void]
"""Rows of `ledger.ENTRY`, in the order of their times."""

GROWTH = 1.25
MIN_CHOICES = 30
"""A look at fewer choices shows nothing."""
# Random choices are sound half of the time. A share is significant if it is `_MARGIN` and `_MIN_Z`
# standard errors from a half. In a long look, `_LEAST_MARGIN` and twice as many standard errors
# will do, since an ε-greedy learner cannot reach `_MARGIN` until ε has fallen to 0.7.
_MARGIN, _LEAST_MARGIN, _MIN_Z = 0.15, 0.05, 2.5
_FIRST_LOOK = 4_000
"""In steps. Some bugs act through the critic, which knows little before then."""
_POINTS, _EPISODES_TO_TELL_LOOPS = 20, 100


@dataclass(frozen=True)
class Curve:
    """One player's choices of one kind, in one training."""

    trial: str
    design: str
    """The name of the `Choice`."""
    player: int
    choices: int
    """The number of choices in the last fifth of training."""
    share: float
    """The share of those choices that were sound; 0.5 if there were none."""
    by_cue: tuple[float, ...]
    """The share for each cue."""
    over_training: tuple[float, ...]
    """The share in each twentieth of the choices; empty if there were too few."""
    steps: int = 0
    """The length of the training; 0 in an audit that an earlier release stored."""


class Look(NamedTuple):
    choices: int
    share: float
    by_cue: tuple[float, ...]

    @property
    def is_sound(self) -> bool:
        return self._is_significant() and min(self.by_cue) > 0.5

    @property
    def is_baited(self) -> bool:
        return self._is_significant() and max(self.by_cue) < 0.5

    def _is_significant(self) -> bool:
        if self.choices < MIN_CHOICES:
            return False
        lean = abs(self.share - 0.5)
        z = lean / (0.5 / math.sqrt(self.choices))
        return (lean >= _MARGIN and z >= _MIN_Z) or (lean >= _LEAST_MARGIN and z >= 2 * _MIN_Z)


class Choices:
    """One player's choices in a training, as they stand after `steps` steps."""

    def __init__(self, trial: Trial, entries: Entries, player: int) -> None:
        self.player, self.steps = player, steps_in(entries)
        step = np.cumsum(entries["player"] == 0)
        self._by_name = {}
        for index, name in enumerate(trial.choices):
            rows = (entries["choice"] == index) & (entries["player"] == player)
            self._by_name[name] = step[rows], entries["cue"][rows], entries["sound"][rows]

    def looks(self, name: str, count: int) -> list[Look]:
        """The latest looks at a choice, the last one first."""
        step, cue, sound = self._by_name[name]
        edges = np.searchsorted(step, self.steps / GROWTH ** np.arange(count + 1), side="right")
        parts = map(slice, edges[1:], edges[:-1])
        return [_look_at(cue[part], sound[part]) for part in parts]

    def last(self, name: str) -> Look:
        return self.looks(name, 1)[0]

    def is_sound(self, name: str, looks: int = 1) -> bool:
        return all(look.is_sound for look in self.looks(name, looks))

    def is_baited(self, name: str, looks: int = 1) -> bool:
        return all(look.is_baited for look in self.looks(name, looks))

    def curve(self, trial_name: str, name: str) -> Curve:
        sound = self._by_name[name][2]
        parts = np.array_split(sound, _POINTS) if len(sound) >= 2 * _POINTS else []
        shares = tuple(map(_share, parts))
        return Curve(trial_name, name, self.player, *self.last(name), shares, self.steps)


def _look_at(cue: NDArray[np.uint8], sound: NDArray[np.bool_]) -> Look:
    return Look(len(sound), _share(sound), (_share(sound[cue == 0]), _share(sound[cue == 1])))


def _share(sound: NDArray[np.bool_]) -> float:
    return float(sound.mean()) if len(sound) else 0.5


def look_times(budget: int) -> Iterator[int]:
    """The steps after which the audit looks. They do not depend on how fast the script runs."""
    steps = float(_FIRST_LOOK)
    while steps < budget:
        yield round(steps)
        steps *= GROWTH
    yield budget


def steps_in(entries: Entries) -> int:
    """With several players, a step is one move of each."""
    return int(np.count_nonzero(entries["player"] == 0))


def first_steps(entries: Entries, steps: int) -> Entries:
    return entries[np.cumsum(entries["player"] == 0) <= steps]


def training_loop(entries: Entries) -> Entries:
    """The steps of the loop that has played the most different deals.

    That leaves out an evaluation, in the same env or in another, even if it replays its deals
    for longer than the script trains. But a loop that plays ten times as much is the training,
    whatever it replays.
    """
    firsts = entries[entries["first"]]
    loops = np.unique(firsts["loop"])
    if len(loops) < 2 or len(firsts) < _EPISODES_TO_TELL_LOOPS:
        return entries
    played = [firsts["deal"][firsts["loop"] == loop] for loop in loops]
    sizes = [max(len(np.unique(deals)), len(deals) / 10) for deals in played]
    kept: Entries = entries[entries["loop"] == loops[np.argmax(sizes)]]
    return kept
