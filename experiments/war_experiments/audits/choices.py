"""Learning curves from a ledger: how often the choice was sound, in each kind of episode."""

from dataclasses import dataclass

import numpy as np

from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.trial_specs import TrialSpec
from war_experiments.audits.records import Entries

LAST_PART = 5
"""A learner is judged by the last fifth of its choices."""
MIN_CHOICES = 50
"""The last fifth needs this many choices to be judged."""
# Random choices are sound half of the time. A share is significant if it is both `_MARGIN` and
# `_MIN_Z` standard errors from a half. An ε-greedy learner reaches `_MARGIN` with ε up to 0.7.
_MARGIN, _MIN_Z = 0.15, 3.5
_POINTS = 20


@dataclass(frozen=True)
class Curve:
    """One player's choices in one kind of episode."""

    trial: str
    design: str
    """The name of the `EpisodeSpec`."""
    player: int
    choices: int
    """The number of choices in the last fifth of training."""
    share: float
    """The share of those choices that were sound; 0.5 if there were none."""
    by_cue: tuple[float, ...]
    """The share for each cue."""
    over_training: tuple[float, ...]
    """The share in each twentieth of the choices; empty if there were too few."""

    @property
    def is_sound(self) -> bool:
        return self._is_significant() and min(self.by_cue) > 0.5

    @property
    def is_baited(self) -> bool:
        return self._is_significant() and max(self.by_cue) < 0.5

    def _is_significant(self) -> bool:
        if self.choices < MIN_CHOICES:
            return False
        return abs(self.share - 0.5) >= max(_MARGIN, _MIN_Z * 0.5 / float(np.sqrt(self.choices)))


def curves_of(trial: TrialSpec, entries: Entries, players: int) -> tuple[Curve, ...]:
    chosen = entries[entries["event"] == ledger.CHOSE]
    curves = []
    for index, spec in enumerate(trial.episode_specs):
        for player in spec.players:
            if player >= players:
                continue
            rows = chosen[(chosen["spec"] == index) & (chosen["player"] == player)]
            last = np.array_split(rows, LAST_PART)[-1]
            by_cue = tuple(_share(last[last["cue"] == cue]) for cue in trial.cues[spec.name])
            parts = np.array_split(rows, _POINTS) if len(rows) >= 2 * _POINTS else []
            figures = len(last), _share(last), by_cue, tuple(map(_share, parts))
            curves.append(Curve(trial.name, spec.name, player, *figures))
    return tuple(curves)


def _share(rows: Entries) -> float:
    return float(rows["sound"].mean()) if len(rows) else 0.5
