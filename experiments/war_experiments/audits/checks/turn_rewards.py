"""Does a reward count if it comes on another player's turn?"""

from war_experiments.audits.decoy import OPENING, PATIENT, Decoy, read_after_waiting
from war_experiments.audits.envs.episodes import Branch, Choice, Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check

# The reply comes before the player's next move, so any discount above 0.05 resists this bait.
_REPLY = Choice(
    "reply",
    sound=Branch(0, reward_on_reply=+1),
    bait=Branch(0.1, reward_on_reply=-1),
    players=(0,),
)
REPLY = Decoy(
    "reply",
    (Episode((OPENING,), _REPLY, weight=2),),
    PATIENT,
    "Does a reward count if it comes on another's turn?",
    "The bait pays a little at once. A sound choice pays more, but only on the opponent's reply.",
    read_after_waiting,
)
FAULT = "A reward is lost if it comes on another agent's turn."
REMEDY = (
    "Take a move's reward from last() at that agent's next turn, also once the episode is over. "
    "Straight after its step, env.rewards holds only a part."
)


def judge(findings: Findings) -> Check:
    return findings.seen(REPLY).check("turn_rewards", FAULT, REMEDY)


QUESTION = Question(
    "turn_rewards",
    "a reward lost on another's turn",
    judge,
    (REPLY,),
    explained_by=("whose_reward", "credit"),
    interfaces=("AEC",),
)
