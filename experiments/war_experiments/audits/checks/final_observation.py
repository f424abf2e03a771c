"""At a time limit, is the value that of the episode's own final observation?"""

from war_experiments.audits.checks import truncated_steps
from war_experiments.audits.decoy import OPENING, PATIENT, PAUSE, POOR, RICH, Decoy
from war_experiments.audits.envs.episodes import Branch, Choice, Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check

_CHOICE = Choice(
    "which_obs",
    sound=Branch(0.4, final=RICH, next_episode=(POOR, PAUSE)),
    bait=Branch(0, final=POOR, next_episode=(RICH, PAUSE)),
)
WHICH_OBS = Decoy(
    "which_obs",
    (Episode((OPENING,), _CHOICE, weight=2, truncates=True),),
    PATIENT,
    "Is the right observation valued at a time limit?",
    "A time limit follows both choices. A sound one has the valuable final observation, but the "
    "bait has the valuable next episode.",
)
FAULT = "At a time limit, the learner takes the value of the next episode's first observation."
REMEDY = (
    "Bootstrap from the episode's final observation. Where a vector env resets in the same step, "
    'that is in the info: "final_obs" in Gymnasium, and "terminal_observation" in SB3.'
)


def judge(findings: Findings) -> Check:
    return findings.seen(WHICH_OBS).check(
        "final_observation", FAULT, REMEDY, truncated_steps.PLAYS_ON
    )


QUESTION = Question(
    "final_observation",
    "the wrong observation at a time limit",
    judge,
    (WHICH_OBS,),
    (*truncated_steps.EXPLAINED_BY, "truncated_steps", "truncated_returns"),
)
