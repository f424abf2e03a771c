"""What a decoy is, the controls that decoys share, and the usual way to read one.

In a decoy, a learner with one particular bug prefers the bait. The control needs the same skill,
but the bug cannot affect it, so it shows whether the learner has that skill.

Every decoy still works if rewards are clipped to their sign, so the side that should lose by a
little gets 0. Every episode has two steps or more, and returns that differ from step to step.
"""

import enum
from collections.abc import Callable
from dataclasses import dataclass, field

from war_experiments.audits.choices import Choices
from war_experiments.audits.envs.episodes import CUE, REST, Branch, Choice, Episode, Step

PASS_LOOKS, FAIL_LOOKS = 3, 4
"""For how many looks in a row a choice must be sound, or baited. A sound learner may take the bait
until its critic catches up. Four looks span more than half of the training."""
STEPS_TO_FAIL = 12_000
"""No bait counts sooner, since a PPO with the usual rollouts has then had only a few updates."""
USUAL_STEPS = 40_000
"""Most learners settle within this many steps."""

RICH, POOR, PAUSE = Step("rich", +1), Step("poor", -1), Step(REST)
OPENING = Step(reward=0.001)
"""A first step, so that a choice lies in the middle of its episode, or at the end. Code that
normalises each episode's returns needs its reward to be above 0, and too small to matter."""


class Outcome(enum.Enum):
    """What a decoy showed. Where players differ, the outcome that comes first here counts."""

    BAITED = enum.auto()
    OPEN = enum.auto()
    BLIND = enum.auto()
    """This learner could not have taken the bait, with or without the bug."""
    SOUND = enum.auto()


@dataclass(frozen=True)
class Control:
    name: str
    episodes: tuple[Episode, ...]
    lesson: str
    """What a learner that masters it has learnt."""


# The steps around the choice keep it learnable where rewards or episode ends are off by one.
# Its bait is larger than that of any decoy, so a discount that resists it resists them all.
_PATIENT = Choice("patient", sound=Branch(0, (RICH, PAUSE)), bait=Branch(0.5, (POOR, PAUSE)))
PATIENT = Control(
    "patient",
    (Episode((OPENING,), _PATIENT, weight=2),),
    "to wait one step for a larger reward",
)
# The cue stays for a step, so that a learner that stores the next observation masters this too.
_PROMPT = Choice("prompt", sound=Branch(+0.5, (Step(CUE),)), bait=Branch(-0.5, (Step(CUE),)))
PROMPT = Control(
    "prompt",
    (Episode((), _PROMPT), Episode((OPENING,), _PROMPT)),
    "to take a reward that comes at once",
)


def has_had_time(choices: Choices, control: Control) -> bool:
    """Whether it has trained three times as long as the control took, or twice if that was long."""
    return choices.is_sound(control.name, 6 if choices.steps < 2 * USUAL_STEPS else 4)


def read_plainly(decoy: "Decoy", choices: Choices) -> Outcome:
    control = decoy.control.name
    if choices.is_sound(control, PASS_LOOKS) and choices.is_sound(decoy.name, PASS_LOOKS):
        return Outcome.SOUND
    if choices.is_sound(control, FAIL_LOOKS) and choices.is_baited(decoy.name, FAIL_LOOKS):
        return Outcome.BAITED
    return Outcome.OPEN


def read_even_if_control_is_baited(decoy: "Decoy", choices: Choices) -> Outcome:
    """For a bait that a sound learner resists at once, whatever its discount and its critic."""
    if all(choices.is_baited(name, FAIL_LOOKS) for name in (decoy.name, decoy.control.name)):
        return Outcome.BAITED
    return read_plainly(decoy, choices)


def read_after_waiting(decoy: "Decoy", choices: Choices) -> Outcome:
    """For a tiny bait. Unless the learner is known to be patient, its critic needs time first."""
    is_patient = decoy.control == PATIENT and choices.is_sound(PATIENT.name)
    if not is_patient and choices.steps < USUAL_STEPS:
        return Outcome.OPEN
    return read_even_if_control_is_baited(decoy, choices)


@dataclass(frozen=True)
class Decoy:
    """`name` is also that of the choice that is judged. Other choices help to judge it."""

    name: str
    episodes: tuple[Episode, ...]
    control: Control
    question: str
    story: str
    read: Callable[["Decoy", Choices], Outcome] = field(default=read_plainly, compare=False)
    explain_open: Callable[[Choices], str] = field(default=lambda choices: "", compare=False)
    """Why it is open although the control was learnt, if its own choices do not tell."""
    final: Step = PAUSE
    """The final observation of the other episodes in its training."""

    @property
    def truncates(self) -> bool:
        return any(episode.truncates for episode in self.episodes)

    def choice(self, name: str) -> tuple[Episode, Choice]:
        """The first episode with this choice."""
        episodes = with_following((*self.episodes, *self.control.episodes))
        return next(
            (each, each.choice) for each in episodes if each.choice and each.choice.name == name
        )

    @property
    def choice_names(self) -> tuple[str, ...]:
        """Its own, the control's, and those of any other choices."""
        others = (each.choice.name for each in with_following(self.episodes) if each.choice)
        return tuple(dict.fromkeys((self.name, self.control.name, *others)))

    def judges(self, player: int) -> bool:
        players = self.choice(self.name)[1].players
        return player in players or not players


def with_following(episodes: tuple[Episode, ...]) -> tuple[Episode, ...]:
    return episodes + tuple(each.followed_by for each in episodes if each.followed_by)


def against(choice: Choice, name: str) -> Episode:
    """The same cues in the middle of an episode, where the other actions pay, but less.

    A learner that misses the steps with `choice` sees only this, and so takes the bait there.
    """
    other = Choice(name, Branch(+0.5, (PAUSE,)), Branch(-0.5, (PAUSE,)), against=choice.name)
    return Episode((OPENING,), other)
