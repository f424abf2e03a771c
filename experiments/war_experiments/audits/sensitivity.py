"""The smallest edge that a pipeline finds, on a ladder of ever rarer peeks."""

from collections.abc import Sequence
from dataclasses import dataclass

from war_experiments.audits.pipelines.learning import has_learnt
from war_experiments.audits.pipelines.trials import BY_NAME, LADDER
from war_experiments.audits.records import Trials


@dataclass(frozen=True)
class Rung:
    """One training. An edge is a share of the games above a half: 0.01 is one point."""

    peek_rate: float
    planted: float
    recovered: float
    low: float
    high: float
    found: bool


def rungs_of(trials: Trials) -> tuple[Rung, ...]:
    """From the smallest edge up. Under the reward `cards`, a mean return is an edge.

    Empty if any rung is missing, since a gap would give the wrong smallest edge.
    """
    rungs = []
    for trial in (*LADDER, BY_NAME["cards"]):
        if (evidence := trials.get(trial.name)) is None:
            return ()
        mean, error = evidence.earned
        low, high = mean - 1.96 * error, mean + 1.96 * error
        rungs.append(Rung(trial.peek_rate, evidence.best, mean, low, high, has_learnt(evidence)))
    return tuple(rungs)


def smallest_found(rungs: Sequence[Rung]) -> Rung | None:
    """The lowest rung that was found along with all those above it."""
    smallest = None
    for rung in reversed(rungs):
        if not rung.found:
            break
        smallest = rung
    return smallest


def describe_ladder(rungs: Sequence[Rung]) -> str:
    if (rung := smallest_found(rungs)) is None:
        return "It took less than half of even the largest edge."
    at_the_bottom = ", the smallest tried" if rung is rungs[0] else ""
    return (
        f"It took at least half of every edge down to {100 * rung.planted:.1f} points, at "
        f"peek_rate={rung.peek_rate:g}{at_the_bottom}. "
        "Each rung is one training, so another seed may differ."
    )
