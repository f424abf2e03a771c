"""Is nothing expected beyond the end of an episode?"""

from war_experiments.audits.decoy import (
    OPENING,
    PATIENT,
    PAUSE,
    POOR,
    RICH,
    Decoy,
    read_even_if_control_is_baited,
)
from war_experiments.audits.envs.episodes import Branch, Choice, Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check

_END = Choice(
    "end",
    sound=Branch(0.4, final=POOR, next_episode=(POOR, PAUSE)),
    bait=Branch(0, final=RICH, next_episode=(RICH, PAUSE)),
)
END = Decoy(
    "end",
    (Episode((OPENING,), _END, weight=2),),
    PATIENT,
    "Is nothing expected beyond the end?",
    "Both choices end the episode, and the sound one pays more. After the bait, the final "
    "observation and the next episode look valuable.",
    read_even_if_control_is_baited,
)
_THROUGH_THE_END = "The learner bootstraps through the end of an episode."
_INVERTED = (
    "The learner bootstraps at the end of an episode, and nowhere else: its done mask is inverted."
)
REMEDY = (
    "Where terminated is true, the target is the reward alone: multiply the next value by "
    "(1 - terminated), with the flag of that same step."
)


def judge(findings: Findings) -> Check:
    seen = findings.seen(END)
    fault = _INVERTED if seen.is_baited_in(PATIENT.name) else _THROUGH_THE_END
    return seen.check("terminations", fault, REMEDY)


QUESTION = Question(
    "terminations",
    "bootstrapping through the end",
    judge,
    (END,),
    explained_by=("whose_reward", "credit", "episode_ends"),
)
