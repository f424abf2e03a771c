"""Does each player get its own reward?"""

from war_experiments.audits.decoy import PAUSE, Control, Decoy
from war_experiments.audits.envs.episodes import Branch, Choice, Episode
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question, worst_of
from war_experiments.audits.records import MULTI_AGENT, Check

_SHARED = Choice(
    "shared",
    sound=Branch(+0.25, (PAUSE,), reward_to_other=+0.25),
    bait=Branch(-0.25, (PAUSE,), reward_to_other=-0.25),
)
SHARED = Control("shared", (Episode((), _SHARED, weight=2),), "to take a reward that all get")


def _swap(name: str, player: int, question: str) -> Decoy:
    """A learner that adds up the team's rewards also does best with the sound choices."""
    sound = Branch(+1, (PAUSE,), reward_to_other=-0.5)
    bait = Branch(-1, (PAUSE,))
    choice = Choice(name, sound, bait, players=(player,))
    story = "A sound choice pays oneself, and costs the other player half as much."
    return Decoy(name, (Episode((), choice),), SHARED, question, story)


# Separate cues: in a shared network, one player's correct rewards would mask the other's.
DECOYS = (
    _swap("swap", 0, "Does the first player get its own reward?"),
    _swap("second_swap", 1, "Does the second player get its own reward?"),
)
FAULT = "A reward is given to the wrong agent."
REMEDY = (
    "Look up rewards by the agent's name. In an AEC env, last() after step() speaks of the next "
    "agent, and not of the one that moved."
)


def judge(findings: Findings) -> Check:
    return worst_of([findings.seen(each).check("whose_reward", FAULT, REMEDY) for each in DECOYS])


QUESTION = Question(
    "whose_reward", "a reward for the wrong agent", judge, DECOYS, interfaces=MULTI_AGENT
)
