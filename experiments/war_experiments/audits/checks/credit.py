"""Is each action judged by its own observation, and by the rewards that follow it?"""

from war_experiments.audits.decoy import (
    OPENING,
    PATIENT,
    PAUSE,
    PROMPT,
    Decoy,
    Outcome,
    against,
    read_even_if_control_is_baited,
)
from war_experiments.audits.envs.episodes import OTHER_CUE, REST, Branch, Choice, Episode, Step
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question, worst_of
from war_experiments.audits.records import Check

_NEXT = Choice("next", sound=Branch(+1, (Step(OTHER_CUE),)), bait=Branch(-1, (Step(OTHER_CUE),)))
NEXT = Decoy(
    "next",
    (Episode((), _NEXT), Episode((OPENING,), _NEXT)),
    PROMPT,
    "Is each action stored with its own observation?",
    "A sound choice is paid at once, and the next observation shows the opposite cue.",
    read_even_if_control_is_baited,
)

_EARLY = Choice("early", Branch(+1, (Step(REST, -0.5), PAUSE)), Branch(-1, (PAUSE, PAUSE)))
EARLY = Decoy(
    "early",
    (Episode((OPENING,), _EARLY, weight=2),),
    PATIENT,
    "Does a step in the middle of an episode get its own return?",
    "A sound choice is paid at once, and the next step takes some of that back.",
)

_LATE = Choice("late", sound=Branch(+1), bait=Branch(-1))
LATE = Decoy(
    "late",
    (Episode((OPENING,), _LATE, weight=2), against(_LATE, "late_twin")),
    PATIENT,
    "Does an episode's last step count?",
    "At the last step, a sound choice is paid at once. In the twin, the same cue comes in the "
    "middle of an episode, and the other actions pay a little. A sound learner gives that up.",
)

_WRONG_SIGN = (
    "It learns to lose, so the reward, the advantage or the loss has the wrong sign.",
    "An optimiser minimises, so the loss is minus the objective.",
)
_NEXT_OBSERVATION = (
    "Each action is stored with the next observation, and not with its own.",
    "Store the observation from before the step, and copy it if the env reuses its array.",
)
_WRONG_ORDER = (
    "The returns are in the wrong order: a step in the middle of an episode gets the return of "
    "a later step, although the last step is learnt.",
    "If returns are computed backwards, reverse the list once, after the loop.",
)
_REWARD_EARLY = (
    "Each reward is stored one step early, and so goes to the action before.",
    "Store a reward at the index of the action whose step returned it.",
)
_LAST_STEP = (
    "It learns in the middle of an episode, but not at the last step. That step is left out, or "
    "its reward is lost, as when each reward is stored one step late.",
    "Store the step that ends an episode too, and each reward at the index of the action whose "
    "step returned it. In an AEC env, the reward from last() belongs to that agent's previous "
    "move, also once the episode is over.",
)


def judge(findings: Findings) -> Check:
    following, early, late = map(findings.seen, (NEXT, EARLY, LATE))
    is_losing = following.is_baited_in(PROMPT.name)
    # A reward that is stored early teaches neither the last step nor a choice that pays at once.
    is_prompt = bool(following.choices and following.choices.is_sound(PROMPT.name))
    is_last_step_learnt = is_prompt and late.outcome == Outcome.SOUND
    return worst_of(
        [
            following.check("credit", *(_WRONG_SIGN if is_losing else _NEXT_OBSERVATION)),
            early.check("credit", *(_WRONG_ORDER if is_last_step_learnt else _REWARD_EARLY)),
            late.check("credit", *_LAST_STEP),
        ]
    )


QUESTION = Question(
    "credit",
    "a reward, return or observation at the wrong step, or the wrong sign",
    judge,
    (NEXT, EARLY, LATE),
    explained_by=("whose_reward",),
)
