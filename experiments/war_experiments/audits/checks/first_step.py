"""Does the learner see, and learn from, the observation that `reset` returns?"""

from war_experiments.audits.choices import MIN_CHOICES, Choices
from war_experiments.audits.decoy import (
    FAIL_LOOKS,
    PATIENT,
    PAUSE,
    Decoy,
    Outcome,
    against,
    read_plainly,
)
from war_experiments.audits.envs.episodes import Branch, Choice, Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check


def _read(decoy: Decoy, choices: Choices) -> Outcome:
    """A learner that acts on a stale observation only guesses here, and still learns the twin."""
    is_guessing = all(
        look.choices >= MIN_CHOICES and look.share < 0.6 and not look.is_sound
        for look in choices.looks("first", FAIL_LOOKS)
    )
    if is_guessing and all(
        choices.is_sound(name, FAIL_LOOKS) for name in ("first_twin", "patient")
    ):
        return Outcome.BAITED
    return read_plainly(decoy, choices)


_FIRST = Choice("first", sound=Branch(+1, (PAUSE,)), bait=Branch(-1, (PAUSE,)))
FIRST = Decoy(
    "first",
    (Episode((), _FIRST, weight=2), against(_FIRST, "first_twin")),
    PATIENT,
    "Does an episode's first step count?",
    "At the first step, a sound choice is paid at once. In the twin, the same cue comes in the "
    "middle of an episode, and the other actions pay a little. A sound learner gives that up.",
    _read,
)
FAULT = (
    "It learns in the middle of an episode, but not at the first step. The observation from "
    "reset() is dropped, or that step is left out."
)
REMEDY = "Act on the observation that reset() returns, and store the step that follows."


def judge(findings: Findings) -> Check:
    return findings.seen(FIRST).check("first_step", FAULT, REMEDY)


QUESTION = Question(
    "first_step", "a lost first step", judge, (FIRST,), explained_by=("whose_reward", "credit")
)
