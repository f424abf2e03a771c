"""What a training showed, and the checks that are made of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from war_experiments.audits.envs import ledger

Entries: TypeAlias = NDArray[np.void]
"""Rows of `ledger.ENTRY`, in the order of their times."""
Deals: TypeAlias = NDArray[np.uint64]
"""A number for each game that was played; the same deal has the same."""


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
        applies: False for a skipped check that has nothing to ask, as of an `evaluate` that does
            not exist. Such a check does not stand in the way of the verdict `sound`.
        output: The last lines that a crashed command printed.
    """

    name: str
    status: Literal["pass", "fail", "skipped"]
    finding: str = ""
    cause: str = ""
    figures: Mapping[str, float] = field(default_factory=dict)
    remedy: str = ""
    applies: bool = True
    output: str = ""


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
    said: float
    """By the pipeline's `value`."""
    true: float


@dataclass(frozen=True)
class Evidence:
    """What a pipeline's functions returned in one trial, beside the truth."""

    trained_on: Deals
    earned: Mean
    """By the policy that `train` returned. Where no policy changes anything, by any."""
    best: float
    """What choosing the highest card earns. Where that matters, choosing blindly earns 0."""
    claims: tuple[Claim, ...]
    repeated: Claim | None
    """A second call with the seed of the first claim."""
    values: Values | None
    doubts: tuple[str, ...]
    """Why the audit may play the policy otherwise than it was trained."""


Trials: TypeAlias = Mapping[str, Evidence]
"""The evidence by the name of its trial. One that did not finish is missing."""


@dataclass(frozen=True)
class Training:
    """How one training went."""

    entries: Entries
    """What the envs saw of it."""
    evidence: Evidence | None = None
    problem: str = ""
    """How it ended, if not well; as in "exited with status 1"."""
    timed_out: bool = False
    output: str = ""
    """The last lines of a command that had a problem."""

    @property
    def crashed(self) -> bool:
        return bool(self.problem) and not self.timed_out


def deals_in(entries: Entries) -> Deals:
    deals: Deals = entries["deal"][entries["event"] == ledger.DEALT]
    return deals


def evidence_of(trainings: Mapping[str, Training]) -> Trials:
    return {name: training.evidence for name, training in trainings.items() if training.evidence}
