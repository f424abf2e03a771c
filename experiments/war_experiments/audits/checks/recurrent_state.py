"""Is a learner's memory cleared between episodes?"""

from war_experiments.audits.choices import Choices
from war_experiments.audits.decoy import (
    FAIL_LOOKS,
    PASS_LOOKS,
    PAUSE,
    PROMPT,
    Decoy,
    Outcome,
    has_had_time,
)
from war_experiments.audits.envs.episodes import CUE, Branch, Choice, Episode, Step
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check


def _read(decoy: Decoy, choices: Choices) -> Outcome:
    """A learner that starts afresh can only guess in `leak`, so staying at a half is the pass."""
    if choices.is_baited("leak", FAIL_LOOKS) and choices.is_sound(PROMPT.name):
        return Outcome.BAITED
    if not _is_guessing(choices, "leak"):
        return Outcome.OPEN
    if choices.is_sound("recall", PASS_LOOKS):
        return Outcome.SOUND
    if has_had_time(choices, PROMPT) and _is_guessing(choices, "recall"):
        return Outcome.BLIND
    return Outcome.OPEN


def _is_guessing(choices: Choices, name: str) -> bool:
    look = choices.last(name)
    return bool(abs(look.share - 0.5) * look.choices**0.5 < 1.5)  # Three standard errors.


# `leak` never shows its cue, so following that is the bait. `recall` repeats its cue at its end,
# so `leak` needs a shorter memory than `recall` does.
_LEAK = Choice("leak", Branch(-1, (PAUSE,)), Branch(+1, (PAUSE,)), state="leak", against="recall")
_RECALL = Choice("recall", Branch(+1, (Step(CUE),)), Branch(-1, (Step(CUE),)), state="recall")
LEAK = Decoy(
    "leak",
    (Episode((Step(CUE), Step()), _RECALL, weight=2, followed_by=Episode((), _LEAK)),),
    PROMPT,
    "Is memory cleared between episodes?",
    "The bait is to follow the cue of the episode before. A learner that starts afresh cannot know "
    "it, and stays at a half. Recall shows whether it has a memory at all.",
    _read,
    lambda choices: "It had not yet shown whether it has a memory, and clears it.",
)
FAULT = "Recurrent state, or a stack of frames, outlives its episode."
REMEDY = (
    "Clear the state before the policy sees an episode's first observation, both when it acts and "
    "when it learns from stored steps."
)
_IF_BLIND = "It showed no memory, even within an episode."


def judge(findings: Findings) -> Check:
    return findings.seen(LEAK).check("recurrent_state", FAULT, REMEDY, _IF_BLIND)


QUESTION = Question(
    "recurrent_state",
    "memory that outlives its episode",
    judge,
    (LEAK,),
    explained_by=("whose_reward", "credit"),
)
