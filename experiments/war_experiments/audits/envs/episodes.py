"""The description of a trial: the kinds of episode that one training plays.

An episode has at most one choice, at which one of two cues says which half of the actions is sound.
The other half is the bait. Every other action changes nothing.
"""

from __future__ import annotations

from typing import NamedTuple

BLANK, REST = "blank", "rest"
"""The states of the steps that show nothing, before a choice and after it. If they were one state,
a learner's values would run round in a circle from the end of an episode to its start."""
CUE, OTHER_CUE = "cue", "other cue"
"""The states that show this episode's cue, and the opposite cue."""


class Step(NamedTuple):
    state: str = BLANK
    reward: float = 0.0
    reward_to_other: float = 0.0
    """A reward for the next player."""
    reward_on_reply: float = 0.0
    """A further reward. If the players take turns, it comes when the next player moves."""


class Branch(NamedTuple):
    """What follows a sound choice, or the bait. An episode's two branches are equally long."""

    reward: float
    steps: tuple[Step, ...] = ()
    final: Step | None = None
    """Its state is the final observation; None for the trial's default. After a time limit, a
    script that plays on takes this step."""
    next_episode: tuple[Step, ...] = ()
    """The steps of the next episode. If there are none, that episode is drawn at random."""
    reward_to_other: float = 0.0
    reward_on_reply: float = 0.0
    chance: float = 1.0
    """The probability that `reward` is paid."""


class Choice(NamedTuple):
    name: str
    """Choices with one name are counted together."""
    sound: Branch
    bait: Branch
    state: str = CUE
    against: str = ""
    """The name of another choice. This one then has its cues, with the opposite actions sound."""
    players: tuple[int, ...] = ()
    """The players who choose, if not all do. The others pause."""

    @property
    def cues(self) -> str:
        """The name of its pair of cues."""
        return self.against or self.name


class Episode(NamedTuple):
    lead_in: tuple[Step, ...] = ()
    choice: Choice | None = None
    weight: int = 1
    """How often it is drawn, beside the trial's other episodes."""
    truncates: bool = False
    """If so, pauses fill the lead-in until the choice is the last step before the time limit."""
    followed_by: Episode | None = None
    """The next episode, which inherits the cue."""

    @property
    def length(self) -> int:
        return len(self.lead_in) + (1 + len(self.choice.sound.steps) if self.choice else 0)


class Trial(NamedTuple):
    episodes: tuple[Episode, ...]
    choices: tuple[str, ...]
    """The names of the choices. The ledger holds indices into this."""
    states: tuple[str, ...]
    """All but `BLANK`. Each two in turn get observations that lie opposite each other."""
    final: Step
    """The final observation of an episode that has no other."""
    limit: int
    """The time limit. An episode that ends by itself is shorter."""
    swapped: frozenset[str]
    """The pairs of cues for which the two halves of the actions change places."""


def cue_state(cues: str, cue: int) -> str:
    return f"{cues} {cue}"
