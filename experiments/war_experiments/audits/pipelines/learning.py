"""Does the pipeline find an edge in War, where there is one? Missing it proves no bug."""

from functools import partial

from war_experiments.audits.records import Check, Evidence, Trials, unfinished

LEARNT = 0.5
"""The share of an edge that counts as finding it."""
_MIN_Z = 3.5  # In standard errors of the mean return that the audit measured.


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
    return _share(trial) >= LEARNT and trial.earned.value > _MIN_Z * trial.earned.error


def _share(trial: Evidence) -> float:
    """1 for always choosing the highest card, 0 for choosing blindly, about -1 for the lowest."""
    return trial.earned.value / trial.best
