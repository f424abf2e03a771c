"""The episodes of each trial. Each choice has separate states, so one training learns them all."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from . import episode_specs as specs
from .episode_specs import BLANK, EpisodeSpec, Step

SIZE, ACTIONS = 17, 4
"""The size of an observation and the number of actions, as in War at the level `peek`."""
SOUND_ACTIONS = tuple(itertools.combinations(range(ACTIONS), 2))
"""By cue. The opposite of cue `c` is `5 - c`."""


class TrialSpec:
    """The episodes of one trial, and the observations of their states.

    Observations are one-hot, except that each of six cues marks its two sound actions in the last
    four floats.

    Args:
        episodes: An episode is one of these, drawn at random. A `Step` is an episode of one step.
        final: The default final observation.
    """

    def __init__(self, name: str, *episodes: EpisodeSpec | Step, final: str = BLANK) -> None:
        self.name, self.episodes, self.final = name, episodes, final
        drawn = dict.fromkeys(episode for episode in episodes if isinstance(episode, EpisodeSpec))
        following = [spec.followed_by for spec in drawn if spec.followed_by]
        self.episode_specs = (*drawn, *following)
        self.cues: dict[str, tuple[int, ...]] = {}
        """By episode name. Cues vary, so that favouring one action does not look like learning."""
        self.observations: dict[str | tuple[str, int], NDArray[np.float32]] = {BLANK: _multi_hot()}
        """By state, or by (episode name, cue)."""
        self._free_indices = iter(range(SIZE - ACTIONS))
        for index, spec in enumerate(drawn):
            two_cues = index % 3, 5 - index % 3
            self._add(spec, two_cues)
            if spec.followed_by:  # It inherits the cue.
                self._add(spec.followed_by, two_cues)
        for state in (final, *(step.state for step in episodes if isinstance(step, Step))):
            self._add_state(state)

    def _add(self, spec: EpisodeSpec, two_cues: tuple[int, int]) -> None:
        self.cues[spec.name] = tuple(range(6)) if spec.cue == "six" else two_cues
        for cue in self.cues[spec.name]:
            if spec.cue == "six":
                first, second = SOUND_ACTIONS[cue]
                self.observations[spec.name, cue] = _multi_hot(first - ACTIONS, second - ACTIONS)
            elif spec.cue != "of the last episode":
                self.observations[spec.name, cue] = _multi_hot(next(self._free_indices))
        if spec.cue not in ("two", "six"):
            self._add_state(spec.name)
        for branch in (spec.sound, spec.bait):
            for step in (*spec.lead_in, *branch.steps, branch.next_episode or specs.PAUSE):
                self._add_state(step.state)
            self._add_state(branch.final or BLANK)

    def _add_state(self, state: str) -> None:
        if state not in (*self.observations, specs.CUE, specs.OTHER_CUE):
            self.observations[state] = _multi_hot(next(self._free_indices))


def _multi_hot(*indices: int) -> NDArray[np.float32]:
    observation = np.zeros(SIZE, np.float32)
    observation[list(indices)] = 1
    return observation


ENDINGS = TrialSpec(
    "endings",
    *[specs.PATIENT] * 2,
    specs.END,
    specs.SPILL,
    specs.LATE,
    specs.EARLY,
    specs.RICH,
    specs.POOR,
)
# Only this trial truncates, so a script that crashes at a time limit still finishes the others.
LIMITS = TrialSpec(
    "limits",
    *[specs.PATIENT] * 2,
    specs.LIMIT,
    specs.FAINT_LIMIT,
    specs.WHICH_OBS,
    specs.LIMIT_SPILL,
    specs.RICH,
    specs.POOR,
)
AUTORESET = TrialSpec(
    "autoreset",
    *[specs.ECHO] * 2,
    specs.AUTORESET,
    specs.MIRAGE,
    *[specs.MIRAGE_EPISODE] * 6,
    final="X",
)
MEMORY = TrialSpec("memory", *[specs.ECHO] * 2, specs.NEXT, *[specs.RECALL] * 2)
TURNS = TrialSpec(
    "turns",
    *[specs.SHARED] * 2,
    specs.SWAP,
    specs.SECOND_SWAP,
    *[specs.REPLY] * 2,
)

FOR_ONE_AGENT = (ENDINGS, LIMITS, AUTORESET, MEMORY)
FOR_TWO_AGENTS = (ENDINGS, LIMITS, TURNS, MEMORY)
TRIAL_SPECS = {trial.name: trial for trial in (*FOR_ONE_AGENT, *FOR_TWO_AGENTS)}
EPISODE_SPECS = {spec.name: spec for trial in TRIAL_SPECS.values() for spec in trial.episode_specs}
