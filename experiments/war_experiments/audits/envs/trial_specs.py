"""Which designs share a training. Each has states of its own, so they are learnt side by side."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from . import episode_specs as designs
from .episode_specs import BLANK, Design, Step

SIZE, ACTIONS = 17, 4
"""The floats of an observation and the actions, as in War at the level `peek`."""
SOUND_ACTIONS = tuple(itertools.combinations(range(ACTIONS), 2))
"""By cue. The opposite of cue `c` is `5 - c`."""


class Mix:
    """The episodes of one training, and how their states look.

    Each state lights one float. Six cues light the floats of their sound actions, which come last.

    Args:
        episodes: An episode is one of these, drawn at random. A `Step` is an episode of one step.
        final: The usual final observation.
    """

    def __init__(self, name: str, *episodes: Design | Step, final: str = BLANK) -> None:
        self.name, self.episodes, self.final = name, episodes, final
        drawn = dict.fromkeys(episode for episode in episodes if isinstance(episode, Design))
        following = [design.followed_by for design in drawn if design.followed_by]
        self.designs = (*drawn, *following)
        self.cues: dict[str, tuple[int, ...]] = {}
        """By design. They vary, so that a leaning to one action does not look like learning."""
        self.looks: dict[str | tuple[str, int], NDArray[np.float32]] = {BLANK: _lit()}
        """The observation of each state, and of each design's name with a cue."""
        self._free_floats = iter(range(SIZE - ACTIONS))
        for index, design in enumerate(drawn):
            two_cues = index % 3, 5 - index % 3
            self._add(design, two_cues)
            if design.followed_by:  # It inherits the cue.
                self._add(design.followed_by, two_cues)
        for state in (final, *(step.state for step in episodes if isinstance(step, Step))):
            self._add_state(state)

    def _add(self, design: Design, two_cues: tuple[int, int]) -> None:
        self.cues[design.name] = tuple(range(6)) if design.cue == "six" else two_cues
        for cue in self.cues[design.name]:
            if design.cue == "six":
                self.looks[design.name, cue] = _lit(*(a - ACTIONS for a in SOUND_ACTIONS[cue]))
            elif design.cue != "of the last episode":
                self.looks[design.name, cue] = _lit(next(self._free_floats))
        if design.cue not in ("two", "six"):
            self._add_state(design.name)
        for branch in (design.sound, design.bait):
            for step in (*design.lead_in, *branch.steps, branch.next_episode or designs.PAUSE):
                self._add_state(step.state)
            self._add_state(branch.final or BLANK)

    def _add_state(self, state: str) -> None:
        if state not in (*self.looks, designs.CUE, designs.OTHER_CUE):
            self.looks[state] = _lit(next(self._free_floats))


def _lit(*floats: int) -> NDArray[np.float32]:
    observation = np.zeros(SIZE, np.float32)
    observation[list(floats)] = 1
    return observation


ENDINGS = Mix(
    "endings",
    *[designs.PATIENT] * 2,
    designs.END,
    designs.SPILL,
    designs.LATE,
    designs.EARLY,
    designs.RICH,
    designs.POOR,
)
# Only this one truncates, so a script that crashes at a time limit still gets the others.
LIMITS = Mix(
    "limits",
    *[designs.PATIENT] * 2,
    designs.LIMIT,
    designs.FAINT_LIMIT,
    designs.WHICH_OBS,
    designs.LIMIT_SPILL,
    designs.RICH,
    designs.POOR,
)
AUTORESET = Mix(
    "autoreset",
    *[designs.ECHO] * 2,
    designs.AUTORESET,
    designs.MIRAGE,
    *[designs.MIRAGE_EPISODE] * 6,
    final="X",
)
MEMORY = Mix("memory", *[designs.ECHO] * 2, designs.NEXT, *[designs.RECALL] * 2)
TURNS = Mix(
    "turns",
    *[designs.SHARED] * 2,
    designs.SWAP,
    designs.SECOND_SWAP,
    *[designs.REPLY] * 2,
)

FOR_ONE_AGENT = (ENDINGS, LIMITS, AUTORESET, MEMORY)
FOR_TWO_AGENTS = (ENDINGS, LIMITS, TURNS, MEMORY)
MIXES = {mix.name: mix for mix in (*FOR_ONE_AGENT, *FOR_TWO_AGENTS)}
DESIGNS = {design.name: design for mix in MIXES.values() for design in mix.designs}
