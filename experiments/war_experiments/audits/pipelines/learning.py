"""Does the pipeline find an edge in War, where there is one? Failing to proves no fault."""

from functools import partial

from war_experiments.audits.records import Check, Evidence, Trials, unfinished

LEARNT = 0.5
"""The share of an edge that counts as finding it."""
_SURE = 3.5  # Standard errors, for the luck of the audit's own games.


def learns(trials: Trials, reward: str, credit: Check) -> Check:
    name = f"learns_{reward}"
    if (trial := trials.get(reward)) is None:
        return unfinished(name)
    share = _share(trial)
    check = partial(
        Check,
        name,
        finding=f"With the reward {reward} and a peek at its cards, it took {share:z.0%} of the "
        "edge.",
        figures={"earned": trial.earned.value, "best": trial.best, "share": share},
    )
    if has_learnt(trial):
        return check("pass")
    if credit.status == "fail":
        return check("fail", cause=credit.cause, remedy=credit.remedy)
    return check(
        "skipped",
        cause="The pipeline may only be weak or short.",
        remedy="Train for more steps. If that does not help, see whether its updates reach the "
        "policy.",
    )


def has_learnt(trial: Evidence) -> bool:
    return _share(trial) >= LEARNT and trial.earned.value > _SURE * trial.earned.error


def _share(trial: Evidence) -> float:
    """1 for always choosing the highest card, 0 for choosing blindly, about -1 for the lowest."""
    return trial.earned.value / trial.best
