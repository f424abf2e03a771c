"""Is a time limit told apart from the end of an episode?"""

import statistics

from war_experiments.audits.checks import truncated_steps
from war_experiments.audits.choices import Choices
from war_experiments.audits.decoy import (
    FAIL_LOOKS,
    OPENING,
    PASS_LOOKS,
    PATIENT,
    PAUSE,
    POOR,
    RICH,
    Decoy,
    Outcome,
    read_plainly,
)
from war_experiments.audits.envs.episodes import Branch, Choice, Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check
from war_experiments.audits.undecided import Reason

_STEPS_FOR_A_SLOW_CRITIC = 30_000
"""Until then, a critic with a thirtieth of its actor's learning rate looks like none at all."""
_SLOW_CRITIC = "It took the bait in limit, but not the smaller one, so its critic may only be slow."


def _episode(name: str, bait: float) -> Episode:
    choice = Choice(
        name,
        sound=Branch(0, final=RICH, next_episode=(RICH, PAUSE)),
        bait=Branch(bait, final=POOR, next_episode=(POOR, PAUSE)),
    )
    return Episode((OPENING,), choice, weight=2, truncates=True)


def _read(decoy: Decoy, choices: Choices) -> Outcome:
    """A correct but slow critic also takes the bait, but in time resists the smaller one."""
    outcome = read_plainly(decoy, choices)
    shares = [look.share for look in choices.looks("faint_limit", FAIL_LOOKS)]
    is_resisting = max(shares[0], statistics.fmean(shares)) > 0.47
    has_lasted = choices.steps >= _STEPS_FOR_A_SLOW_CRITIC
    if outcome == Outcome.BAITED and (is_resisting or not has_lasted):
        return Outcome.OPEN
    return outcome


def _explain_open(choices: Choices) -> str:
    if choices.is_baited("limit", FAIL_LOOKS) and not choices.is_baited("faint_limit"):
        return _SLOW_CRITIC
    return ""


LIMIT = Decoy(
    "limit",
    (_episode("limit", bait=0.4), _episode("faint_limit", bait=0.1)),
    PATIENT,
    "Is a time limit told apart from the end?",
    "A time limit follows both choices. The bait pays a little at once, and a sound choice leads "
    "to a state that would have paid more. In faint_limit the bait is far smaller, so a critic "
    "that is only slow resists it.",
    _read,
    _explain_open,
)
FAULT = "A time limit is treated as the end, or valued by the observation before the last step."
REMEDY = (
    "Where truncated is true, bootstrap from the episode's final observation. Only terminated "
    "stops the bootstrap. If the limit is a number in the script, read it from "
    "env.spec.max_episode_steps instead."
)


def judge(findings: Findings) -> Check:
    seen = findings.seen(LIMIT)
    has_ever_resisted = any(
        all(choices.is_sound("faint_limit", PASS_LOOKS) for choices in training.players)
        for training in findings.trainings_of(LIMIT)
    )
    if (
        has_ever_resisted
        and seen.outcome in (Outcome.BAITED, Outcome.OPEN)
        and seen.is_baited_in("limit")
    ):
        reason = Reason(_SLOW_CRITIC, "Audit it with a higher learning rate for the critic.")
        seen = seen._replace(outcome=Outcome.OPEN, why_open=reason)
    return seen.check("time_limits", FAULT, REMEDY, truncated_steps.PLAYS_ON)


QUESTION = Question(
    "time_limits",
    "a time limit treated as the end",
    judge,
    (LIMIT,),
    (*truncated_steps.EXPLAINED_BY, "truncated_steps"),
)
