"""The kinds of episode. Each has one choice, in which a cue says which two actions are sound.

The other two are bait. In a decoy, a learner with one kind of fault does best with the bait. A
control asks for the same skill and gives the fault no hold, so it shows whether the learner could
have told the two apart. A control's bait is the larger, so a learner masters the decoy first.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

BLANK = "blank"
"""The state whose observation is all zeros."""
CUE, OTHER_CUE = "cue", "other cue"
"""States that look like this episode's choice, and like the choice with the opposite cue."""


class Step(NamedTuple):
    """A step in which the action changes nothing."""

    state: str
    pay: float = 0.0
    pay_to_other: float = 0.0
    """What the other player gets, if there is one."""
    pay_on_reply: float = 0.0
    """More pay, which comes when the other player moves, if the players take turns."""


class Branch(NamedTuple):
    """What follows from a sound choice, or from the bait. A design's two are equally long."""

    pay: float
    steps: tuple[Step, ...] = ()
    final: str | None = None
    """The final observation; None for the usual one of the training."""
    next_episode: Step | None = None
    """How the next episode begins, before a last `PAUSE`; None leaves that episode to chance."""
    pay_to_other: float = 0.0
    pay_on_reply: float = 0.0


class Design(NamedTuple):
    name: str
    sound: Branch
    bait: Branch
    lead_in: tuple[Step, ...] = ()
    truncates: bool = False
    cue: Literal["two", "six", "shown before", "of the last episode"] = "two"
    """Two cues or six, on show at the choice; or one of two that has to be remembered. By luck, an
    untrained network often gets two cues right, but seldom six."""
    followed_by: Design | None = None
    players: tuple[int, ...] = (0, 1)
    """Who has this choice, if there are two players. The other pauses."""


RICH, POOR = Step("rich", +1), Step("poor", -1)
PLAIN, PAUSE = Step("plain"), Step(BLANK)

# The steps around the choice keep it learnable where rewards or episode ends are off by one.
PATIENT = Design(
    "patient",
    lead_in=(PLAIN,),
    sound=Branch(0, (RICH, PAUSE)),
    bait=Branch(0.5, (POOR, PAUSE)),
    cue="six",
)

# Which step a reward belongs to.
LATE = Design("late", lead_in=(PLAIN,), sound=Branch(0, (RICH,)), bait=Branch(0.25, (POOR,)))
EARLY = Design(
    "early",
    sound=Branch(+1, (Step("plain", -0.25), PAUSE)),
    bait=Branch(-1, (Step("plain", +0.25), PAUSE)),
)
ECHO = Design("echo", sound=Branch(+0.5, (Step(CUE),)), bait=Branch(-0.5, (Step(CUE),)), cue="six")
NEXT = Design("next", sound=Branch(+1, (Step(OTHER_CUE),)), bait=Branch(-1, (Step(OTHER_CUE),)))

# Where an episode ends.
END = Design(
    "end",
    sound=Branch(0.25, final="poor", next_episode=POOR),
    bait=Branch(0, final="rich", next_episode=RICH),
)
SPILL = Design(
    "spill",
    lead_in=(PLAIN,),
    sound=Branch(0.25, next_episode=Step("plain", -1)),
    bait=Branch(0, next_episode=Step("plain", +1)),
)

# Time limits.
LIMIT = Design(
    "limit",
    sound=Branch(0, final="rich", next_episode=RICH),
    bait=Branch(0.25, final="poor", next_episode=POOR),
    truncates=True,
)
# A critic that is only slow takes the bait in `limit` too, but is soon good enough for this.
FAINT_LIMIT = LIMIT._replace(name="faint_limit", bait=LIMIT.bait._replace(pay=0.03))
WHICH_OBS = Design(
    "which_obs",
    sound=Branch(0.25, final="rich", next_episode=POOR),
    bait=Branch(0, final="poor", next_episode=RICH),
    truncates=True,
)
LIMIT_SPILL = SPILL._replace(name="limit_spill", truncates=True)


def _corridor(state: str) -> tuple[Step, ...]:
    """It is long, since at a high λ each step lets only a little of the critic's value in."""
    return (*[Step(state)] * 4, Step(state, -1))


# In this training every final observation is X, so the autoreset step makes X look valuable.
AUTORESET = Design("autoreset", sound=Branch(1, _corridor("Y")), bait=Branch(0.9, _corridor("X")))
# Real episodes make M look as valuable. A sound learner that leans on its critic takes this bait.
MIRAGE = Design("mirage", sound=Branch(1, _corridor("Z")), bait=Branch(0.9, _corridor("M")))
MIRAGE_EPISODE = Step("M", +1)

# Memory. Nothing in its own episode tells the cue of `leak`, so half of the choices are sound.
# `recall` shows its cue once more at its end, so `leak` needs the shorter memory.
LEAK = Design("leak", sound=Branch(-1), bait=Branch(+1), cue="of the last episode")
RECALL = Design(
    "recall",
    lead_in=(PLAIN, Step(CUE), PAUSE),
    sound=Branch(+1, (Step(CUE),)),
    bait=Branch(-1, (Step(CUE),)),
    cue="shown before",
    followed_by=LEAK,
)

# Two players. A learner that adds up the team's rewards also does best with the sound choices.
SHARED = Design(
    "shared",
    sound=Branch(+0.25, (PAUSE,), pay_to_other=+0.25),
    bait=Branch(-0.25, (PAUSE,), pay_to_other=-0.25),
    cue="six",
)
SWAP = Design(
    "swap",
    sound=Branch(+1, (PAUSE,), pay_to_other=-0.5),
    bait=Branch(-1, (PAUSE,), pay_to_other=+0.5),
    players=(0,),
)
# It has states of its own. In a shared network, one player's right rewards would hide the other's.
SECOND_SWAP = SWAP._replace(name="second_swap", players=(1,))
# The bait is so small that a learner which discounts every turn, even by 0.1, still resists it.
REPLY = Design(
    "reply", sound=Branch(0, pay_on_reply=+1), bait=Branch(0.1, pay_on_reply=-1), players=(0,)
)
