"""What each file in `checks/` defines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from war_experiments.audits.decoy import Decoy
from war_experiments.audits.findings import Findings
from war_experiments.audits.records import Check


@dataclass(frozen=True)
class Question:
    name: str
    fault: str
    """What it looks for, in a few words."""
    judge: Callable[[Findings], Check]
    decoys: tuple[Decoy, ...] = ()
    explained_by: tuple[str, ...] = ()
    """Earlier checks whose faults could also make this one fail, or leave it open."""
    needs_decoys: Callable[[Findings], bool] = lambda findings: True
    """Whether they have to be trained, given the trainings so far."""
    interfaces: tuple[str, ...] = ("Gymnasium", "Gym", "Parallel", "AEC")
    """With any other interface, the question is not asked."""


def worst_of(checks: Sequence[Check]) -> Check:
    """The first failure, or else the first that is open. A pass has the figures of them all."""
    for status in ("fail", "skipped"):
        for check in checks:
            if check.status == status:
                return check
    figures = {name: value for check in checks for name, value in check.figures.items()}
    shares = (f"{share:.0%} in {name}" for name, share in figures.items() if name != "choices")
    finding = f"Sound choices: {', '.join(shares)}."
    decoys = tuple(name for check in checks for name in check.decoys)
    return Check(checks[0].name, "pass", finding, "", figures, decoys=decoys)
