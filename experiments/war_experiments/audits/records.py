"""The records of an audit: each training's results, and the checks that are made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from war_experiments.audits.envs import ledger

Entries: TypeAlias = NDArray[np.void]
"""Rows of `ledger.ENTRY`, in the order of their times."""
Deals: TypeAlias = NDArray[np.uint64]
"""A key for each game that was played. Games with the same deal have the same key."""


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
        applies: False if there was nothing to check, such as a missing `evaluate`. Such a check
            is skipped, but does not prevent the verdict `sound`.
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


@dataclass(frozen=True)
class Training:
    """How one training went."""

    entries: Entries
    evidence: Evidence | None = None
    problem: str = ""
    """Such as "exited with status 1"; empty if the training ended well."""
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
