"""Does an action get credit for the rewards after it?

The control `patient` answers that for most learners. One that takes its bait may only have a low
discount, and so gets a decoy with a far smaller bait.
"""

from war_experiments.audits.decoy import (
    OPENING,
    PATIENT,
    PAUSE,
    POOR,
    PROMPT,
    RICH,
    Decoy,
    Outcome,
    read_after_waiting,
)
from war_experiments.audits.envs.episodes import Branch, Choice, Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check

_WAIT = Choice("wait", sound=Branch(0, (RICH, PAUSE)), bait=Branch(0.1, (POOR, PAUSE)))
WAIT = Decoy(
    "wait",
    (Episode((OPENING,), _WAIT, weight=2),),
    PROMPT,
    "Does the next step's reward count at all?",
    "The bait pays very little at once. A sound choice pays ten times as much, one step later.",
    read_after_waiting,
)
FAULT = (
    "It takes a tiny reward now over a large one a step later, so it does not value the future. "
    "Its returns may add up the past instead, or its discount is nearly 0."
)
REMEDY = (
    "Compute returns from the last step backwards: a step's return is its reward, plus the "
    "discount times the next step's return or value."
)


def _is_impatient(findings: Findings) -> bool:
    counts = findings.leanings(PATIENT)
    return counts[Outcome.BAITED] > counts[Outcome.SOUND]


def judge(findings: Findings) -> Check:
    counts = findings.leanings(PATIENT)
    if _is_impatient(findings) or not counts[Outcome.SOUND]:
        return findings.seen(WAIT).check("future_rewards", FAULT, REMEDY)
    learnt, trainings = counts[Outcome.SOUND], counts.total()
    finding = f"It learnt the control patient in {learnt} of {trainings} trainings."
    return Check("future_rewards", "pass", finding, "", {"learnt": learnt, "trainings": trainings})


QUESTION = Question(
    "future_rewards",
    "returns without the future",
    judge,
    (WAIT,),
    explained_by=("whose_reward", "credit", "turn_rewards", "terminations"),
    needs_decoys=_is_impatient,
)
