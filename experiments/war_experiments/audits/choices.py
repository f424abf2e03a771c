"""From a training's ledger to how often each design's choice was sound."""

from dataclasses import dataclass

import numpy as np

from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.trial_specs import Mix
from war_experiments.audits.records import Entries

LAST_PART = 5
"""A learner is judged by the last fifth of its choices."""
FEWEST_CHOICES = 50
"""In that fifth."""
# Blind choices are sound half of the time. A share is clear if it is `_MARGIN` from that, which a
# greedy learner reaches while it explores at up to 0.7, and `_SURE` standard errors.
_MARGIN, _SURE = 0.15, 3.5
_POINTS = 20


@dataclass(frozen=True)
class Curve:
    """One player's choices in one design."""

    trial: str
    design: str
    player: int
    choices: int
    """How many there were in the last fifth of training."""
    share: float
    """How many of those were sound; a half if there were none."""
    by_cue: tuple[float, ...]
    """The same, for each cue."""
    over_training: tuple[float, ...]
    """The share in each twentieth of the choices; empty if there were too few."""

    @property
    def is_sound(self) -> bool:
        return self._is_clear() and min(self.by_cue) > 0.5

    @property
    def is_baited(self) -> bool:
        return self._is_clear() and max(self.by_cue) < 0.5

    def _is_clear(self) -> bool:
        if self.choices < FEWEST_CHOICES:
            return False
        return abs(self.share - 0.5) >= max(_MARGIN, _SURE * 0.5 / float(np.sqrt(self.choices)))


def curves_of(mix: Mix, entries: Entries, players: int) -> tuple[Curve, ...]:
    chosen = entries[entries["event"] == ledger.CHOSE]
    curves = []
    for index, design in enumerate(mix.designs):
        for player in design.players:
            if player >= players:
                continue
            rows = chosen[(chosen["design"] == index) & (chosen["player"] == player)]
            last = np.array_split(rows, LAST_PART)[-1]
            by_cue = tuple(_share(last[last["cue"] == cue]) for cue in mix.cues[design.name])
            parts = np.array_split(rows, _POINTS) if len(rows) >= 2 * _POINTS else []
            figures = len(last), _share(last), by_cue, tuple(map(_share, parts))
            curves.append(Curve(mix.name, design.name, player, *figures))
    return tuple(curves)


def _share(rows: Entries) -> float:
    return float(rows["sound"].mean()) if len(rows) else 0.5
