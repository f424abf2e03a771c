"""Do returns stop where an episode ends?"""

from war_experiments.audits.decoy import OPENING, PATIENT, PAUSE, Decoy
from war_experiments.audits.envs.episodes import Branch, Choice, Episode, Step
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check

CHOICE = Choice(
    "spill",
    sound=Branch(0.4, next_episode=(Step(reward=-1), PAUSE)),
    bait=Branch(0, next_episode=(Step(reward=+1), PAUSE)),
)
SPILL = Decoy(
    "spill",
    (Episode((OPENING,), CHOICE, weight=2),),
    PATIENT,
    "Do returns stop where an episode ends?",
    "A sound choice pays a little, and ends the episode. The next episode then starts with a loss, "
    "which nothing in its observation shows.",
)
FAULT = (
    "Returns run on into the next episode: its ends are off by one step, or a trace or an n-step "
    "return is not cut there."
)
REMEDY = (
    "Stop a trace or an n-step return at every step that is terminated or truncated, and see that "
    "those flags have the index of the step that returned them. In an AEC env, they end the last "
    "move of every agent."
)


def judge(findings: Findings) -> Check:
    return findings.seen(SPILL).check("episode_ends", FAULT, REMEDY)


QUESTION = Question(
    "episode_ends",
    "returns that cross an episode's end",
    judge,
    (SPILL,),
    explained_by=("whose_reward", "credit"),
)
