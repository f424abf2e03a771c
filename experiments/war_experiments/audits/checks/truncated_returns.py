"""Do returns stop at a time limit?"""

from war_experiments.audits.checks import episode_ends, truncated_steps
from war_experiments.audits.decoy import OPENING, PATIENT, Decoy
from war_experiments.audits.envs.episodes import Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check

_CHOICE = episode_ends.CHOICE._replace(name="limit_spill")
LIMIT_SPILL = Decoy(
    "limit_spill",
    (Episode((OPENING,), _CHOICE, weight=2, truncates=True),),
    PATIENT,
    "Do returns stop at a time limit?",
    "A sound choice pays a little, and a time limit follows. The next episode then starts with a "
    "loss, which nothing in its observation shows.",
)
FAULT = "At a time limit, a trace or an n-step return runs on into the next episode."
REMEDY = (
    "Stop a trace or an n-step return at every step that is terminated or truncated. Only the "
    "bootstrap tells the two apart."
)


def judge(findings: Findings) -> Check:
    return findings.seen(LIMIT_SPILL).check(
        "truncated_returns", FAULT, REMEDY, truncated_steps.PLAYS_ON
    )


QUESTION = Question(
    "truncated_returns",
    "returns that cross a time limit",
    judge,
    (LIMIT_SPILL,),
    (*truncated_steps.EXPLAINED_BY, "truncated_steps"),
)
