"""The records of an audit: each training's results, and the checks that are made from them."""

import enum
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from war_experiments.audits.choices import Choices, Entries, steps_in
from war_experiments.audits.decoy import STEPS_TO_FAIL, USUAL_STEPS, Decoy, Outcome
from war_experiments.audits.planning import Plan

Deals: TypeAlias = NDArray[np.uint64]
"""A key for each game that was played. Games with the same deal have the same key."""

MULTI_AGENT = ("Parallel", "AEC")
"""The interfaces that have several players."""
_STALL_LOOKS = 8
"""The training is then five times as long as it was when the control was decided."""


@dataclass(frozen=True)
class Check:
    """One question that an audit asked.

    Attributes:
        name: Which question; docs/audit.md lists them.
        status: "pass", "fail", or "skipped" where the audit could not tell.
        finding: What was seen, in a sentence; empty if nothing was.
        cause: The likely cause of a failure, or why the check was skipped; empty for a pass.
        figures: The numbers behind the finding, by name.
        remedy: What to change, or what to try so that the audit can tell.
        applies: False if there was nothing to check, such as a missing `evaluate`, or if the check
            was waived. Such a check is skipped, but does not prevent the verdict `sound`.
        output: The last lines that a crashed command printed.
        waived: Whether the user asked to skip it.
        decoys: The names of its decoys; of a failure, only the one whose bait was taken.
    """

    name: str
    status: Literal["pass", "fail", "skipped"]
    finding: str = ""
    cause: str = ""
    figures: Mapping[str, float] = field(default_factory=dict)
    remedy: str = ""
    applies: bool = True
    output: str = ""
    waived: bool = False
    decoys: tuple[str, ...] = ()


def not_applicable(name: str, reason: str) -> Check:
    return Check(name, "skipped", cause=reason, applies=False)


def unfinished(name: str) -> Check:
    """A check whose training crashed or was stopped."""
    return Check(name, "skipped", cause="Its training did not finish.")


class Mean(NamedTuple):
    """A mean return that the audit measured itself, and its standard error."""

    value: float
    error: float = 0.0


class Claim(NamedTuple):
    """What one call of `evaluate` returned, and the deals that it played."""

    mean: float
    interval: tuple[float, float] | None
    deals: Deals


class Values(NamedTuple):
    """Mean discounted returns from an episode's first observation."""

    gamma: float
    predicted: float
    true: float


@dataclass(frozen=True)
class Evidence:
    """What a pipeline's functions returned in one trial, beside the truth."""

    trained_on: Deals
    earned: Mean
    """The mean return of the trained policy; exact in trials where all policies earn the same."""
    best: float
    """The mean return of choosing the highest card. Where this is used, random play earns 0."""
    claims: tuple[Claim, ...]
    repeated: Claim | None
    """A second call with the seed of the first claim."""
    values: Values | None
    warnings: tuple[str, ...]
    """Why the policy may act differently in the audit's games than in training."""


Trials: TypeAlias = Mapping[str, Evidence]
"""The evidence of each trial that finished, by name."""


class Env(NamedTuple):
    """The env that the user's code trains in."""

    interface: str
    """"Gymnasium", "Gym", "Parallel" or "AEC"."""
    capacity: int
    """How many states its observations can hold."""
    spaces: str
    """Such as "4 floats and 2 actions"."""

    @property
    def is_multi_agent(self) -> bool:
        return self.interface in MULTI_AGENT


class Ending(enum.Enum):
    SETTLED = enum.auto()
    """The audit had seen enough, and stopped it."""
    STALLED = enum.auto()
    BUDGET = enum.auto()
    TIMEOUT = enum.auto()
    EXITED = enum.auto()
    CRASHED = enum.auto()


@dataclass(frozen=True)
class Training:
    """How one training went."""

    plan: Plan
    entries: Entries
    """The steps of its training loop."""
    ending: Ending
    env: Env | None = None
    problem: str = ""
    """Such as "the command exited with status 1"; empty unless it crashed or timed out."""
    line: str = ""
    """The user's own line of code at which the problem arose."""
    output: str = ""
    """The last lines of a command that had a problem."""
    evidence: Evidence | None = None

    @property
    def steps(self) -> int:
        return steps_in(self.entries)

    @cached_property
    def players(self) -> list[Choices]:
        if not self.plan.trial:
            return []
        return [
            Choices(self.plan.trial, self.entries, player) for player in range(self.plan.players)
        ]

    def outcome(self, decoy: Decoy) -> tuple[Outcome, Choices]:
        """What the decoy showed, and the choices of the player who did worst."""
        players = [each for each in self.players if decoy.judges(each.player)]
        if decoy.truncates and self._plays_past_limit:
            return Outcome.BLIND, players[0]
        read = [(decoy.read(decoy, each), each) for each in players]
        if self.steps < STEPS_TO_FAIL:
            read = [(Outcome.OPEN if seen == Outcome.BAITED else seen, each) for seen, each in read]
        return min(read, key=lambda found: (found[0].value, found[1].last(decoy.name).share))

    @property
    def _plays_past_limit(self) -> bool:
        """As a script does that ignores `truncated`, or that has removed its env's time limit."""
        return bool(self.entries["past_limit"].sum() > 0.1 * self.entries["first"].sum())

    @property
    def has_stalled(self) -> bool:
        """Whether the control was decided so long ago that no more is to be expected.

        A learner that is taking a bait has not stalled: more steps may show whether it lasts.
        """
        for decoy in self.plan.decoys:
            outcome, choices = self.outcome(decoy)
            if outcome == Outcome.OPEN and choices.is_baited(decoy.name):
                return False
        name = self.plan.decoys[0].control.name
        return self.steps >= USUAL_STEPS and all(
            each.is_sound(name, _STALL_LOOKS) or each.is_baited(name, _STALL_LOOKS)
            for each in self.players
        )

    @property
    def has_settled(self) -> bool:
        return all(self.outcome(decoy)[0] != Outcome.OPEN for decoy in self.plan.decoys)

    @property
    def has_learnt(self) -> bool:
        """Whether any of its choices came to follow the cue, either way."""
        assert self.plan.trial
        looks = [each.last(name) for each in self.players for name in self.plan.trial.choices]
        return any(look.is_sound or look.is_baited for look in looks)


def deals_in(entries: Entries) -> Deals:
    deals: Deals = entries["deal"][entries["first"]]
    return deals


def evidence_of(trainings: Iterable[Training]) -> Trials:
    return {each.plan.name: each.evidence for each in trainings if each.evidence}


def repeats(deals: Deals) -> int:
    """The number of games that repeat an earlier game's deal."""
    return len(deals) - len(np.unique(deals))
