"""The kinds of episode. Each has one choice, in which a cue says which two actions are sound.

The other two are bait. In a decoy, a learner with one particular bug prefers the bait. The control
needs the same skill, but the bug cannot affect it, so it shows whether the learner has that skill.
A control's bait is larger than its decoy's, so a learner masters the decoy first.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

BLANK = "blank"
"""The state whose observation is all zeros."""
CUE, OTHER_CUE = "cue", "other cue"
"""States with the observation of this episode's cue, and of the opposite cue."""


class Step(NamedTuple):
    """A step in which the action changes nothing."""

    state: str
    reward: float = 0.0
    reward_to_other: float = 0.0
    reward_on_reply: float = 0.0
    """A further reward. If the players take turns, it comes when the other player moves."""


class Branch(NamedTuple):
    """What follows a sound choice, or the bait. An episode's two branches are equally long."""

    reward: float
    steps: tuple[Step, ...] = ()
    final: str | None = None
    """The final observation; None for the trial's default."""
    next_episode: Step | None = None
    """The next episode is this step and a `PAUSE`; None draws the next episode at random."""
    reward_to_other: float = 0.0
    reward_on_reply: float = 0.0


class EpisodeSpec(NamedTuple):
    name: str
    sound: Branch
    bait: Branch
    lead_in: tuple[Step, ...] = ()
    truncates: bool = False
    cue: Literal["two", "six", "shown before", "of the last episode"] = "two"
    """One of two or six cues is visible at the choice, or one of two must be remembered. An
    untrained network often gets two cues right by luck, but seldom six."""
    followed_by: EpisodeSpec | None = None
    players: tuple[int, ...] = (0, 1)
    """The players who make the choice. Any other player pauses."""


RICH, POOR = Step("rich", +1), Step("poor", -1)
PLAIN, PAUSE = Step("plain"), Step(BLANK)

# The steps around the choice keep it learnable where rewards or episode ends are off by one.
PATIENT = EpisodeSpec(
    "patient",
    lead_in=(PLAIN,),
    sound=Branch(0, (RICH, PAUSE)),
    bait=Branch(0.5, (POOR, PAUSE)),
    cue="six",
)

# Which step a reward belongs to.
LATE = EpisodeSpec("late", lead_in=(PLAIN,), sound=Branch(0, (RICH,)), bait=Branch(0.25, (POOR,)))
EARLY = EpisodeSpec(
    "early",
    sound=Branch(+1, (Step("plain", -0.25), PAUSE)),
    bait=Branch(-1, (Step("plain", +0.25), PAUSE)),
)
ECHO = EpisodeSpec(
    "echo", sound=Branch(+0.5, (Step(CUE),)), bait=Branch(-0.5, (Step(CUE),)), cue="six"
)
NEXT = EpisodeSpec(
    "next", sound=Branch(+1, (Step(OTHER_CUE),)), bait=Branch(-1, (Step(OTHER_CUE),))
)

# Where an episode ends.
END = EpisodeSpec(
    "end",
    sound=Branch(0.25, final="poor", next_episode=POOR),
    bait=Branch(0, final="rich", next_episode=RICH),
)
SPILL = EpisodeSpec(
    "spill",
    lead_in=(PLAIN,),
    sound=Branch(0.25, next_episode=Step("plain", -1)),
    bait=Branch(0, next_episode=Step("plain", +1)),
)

# Time limits.
LIMIT = EpisodeSpec(
    "limit",
    sound=Branch(0, final="rich", next_episode=RICH),
    bait=Branch(0.25, final="poor", next_episode=POOR),
    truncates=True,
)
# A correct but slow critic also takes the bait in `limit`, but soon resists this smaller bait.
FAINT_LIMIT = LIMIT._replace(name="faint_limit", bait=LIMIT.bait._replace(reward=0.03))
WHICH_OBS = EpisodeSpec(
    "which_obs",
    sound=Branch(0.25, final="rich", next_episode=POOR),
    bait=Branch(0, final="poor", next_episode=RICH),
    truncates=True,
)
LIMIT_SPILL = SPILL._replace(name="limit_spill", truncates=True)


def _corridor(state: str) -> tuple[Step, ...]:
    """Five steps, since at a high λ each step adds only a little of the critic's value."""
    return (*[Step(state)] * 4, Step(state, -1))


# In this trial every final observation is X, so the autoreset step makes X look valuable.
AUTORESET = EpisodeSpec(
    "autoreset", sound=Branch(1, _corridor("Y")), bait=Branch(0.9, _corridor("X"))
)
# Real episodes make M look just as valuable, so a sound learner that bootstraps takes this bait.
MIRAGE = EpisodeSpec("mirage", sound=Branch(1, _corridor("Z")), bait=Branch(0.9, _corridor("M")))
MIRAGE_EPISODE = Step("M", +1)

# Memory. A `leak` episode never shows its cue, so a correct learner can only guess.
# `recall` repeats its cue at its end, so `leak` needs a shorter memory than `recall` does.
LEAK = EpisodeSpec("leak", sound=Branch(-1), bait=Branch(+1), cue="of the last episode")
RECALL = EpisodeSpec(
    "recall",
    lead_in=(PLAIN, Step(CUE), PAUSE),
    sound=Branch(+1, (Step(CUE),)),
    bait=Branch(-1, (Step(CUE),)),
    cue="shown before",
    followed_by=LEAK,
)

# Two players. A learner that adds up the team's rewards also does best with the sound choices.
SHARED = EpisodeSpec(
    "shared",
    sound=Branch(+0.25, (PAUSE,), reward_to_other=+0.25),
    bait=Branch(-0.25, (PAUSE,), reward_to_other=-0.25),
    cue="six",
)
SWAP = EpisodeSpec(
    "swap",
    sound=Branch(+1, (PAUSE,), reward_to_other=-0.5),
    bait=Branch(-1, (PAUSE,), reward_to_other=+0.5),
    players=(0,),
)
# Separate states: in a shared network, one player's correct rewards would mask the other's.
SECOND_SWAP = SWAP._replace(name="second_swap", players=(1,))
# The bait is so small that a learner which discounts every turn, even by 0.1, still resists it.
REPLY = EpisodeSpec(
    "reply", sound=Branch(0, reward_on_reply=+1), bait=Branch(0.1, reward_on_reply=-1), players=(0,)
)
