"""What a trial shows of a pipeline, and the checks that are made of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from war_experiments.auditing.ledger import Deals

Status = Literal["pass", "fail", "skipped"]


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
    until_cut: float
    """Without what would have come after a truncation."""


@dataclass(frozen=True)
class Evidence:
    """All that one trial showed."""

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
"""The evidence by the name of its trial."""


@dataclass(frozen=True)
class Check:
    """One question that an audit asked of a pipeline.

    Attributes:
        name: Which question; docs/audit.md lists them.
        status: "pass", "fail", or "skipped" where the audit could not tell.
        finding: What was seen, in a sentence; empty if nothing was.
        cause: The likely cause of a failure, or why the check was skipped; empty for a pass.
        figures: The numbers behind the finding, by name.
    """

    name: str
    status: Status
    finding: str = ""
    cause: str = ""
    figures: Mapping[str, float] = field(default_factory=dict)
