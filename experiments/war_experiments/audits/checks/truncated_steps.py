"""Does the learner train on the step at which a time limit ends an episode?"""

from war_experiments.audits.decoy import OPENING, PATIENT, Decoy, against
from war_experiments.audits.envs.episodes import Branch, Choice, Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check

_CUT = Choice("cut", sound=Branch(+1), bait=Branch(-1))
CUT = Decoy(
    "cut",
    (Episode((OPENING,), _CUT, weight=2, truncates=True), against(_CUT, "cut_twin")),
    PATIENT,
    "Does the step at a time limit count?",
    "At the time limit, a sound choice is paid at once. In the twin, the same cue comes in the "
    "middle of an episode, and the other actions pay a little. A sound learner gives that up.",
)
FAULT = (
    "It learns in the middle of an episode, but not at a time limit: truncated steps are dropped."
)
REMEDY = "Store a truncated step like any other, and bootstrap from its final observation."
EXPLAINED_BY = ("whose_reward", "credit", "episode_ends", "terminations", "future_rewards")
PLAYS_ON = "The script plays on past the time limit."


def judge(findings: Findings) -> Check:
    return findings.seen(CUT).check("truncated_steps", FAULT, REMEDY, PLAYS_ON)


QUESTION = Question("truncated_steps", "a lost step at a time limit", judge, (CUT,), EXPLAINED_BY)
