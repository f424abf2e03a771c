"""Does the pipeline learn where there is an edge, and from the right step?

Learning nothing proves no fault. Only learning the wrong thing does, which is what decoys are for.
"""

from functools import partial

from war_experiments.auditing.deals import too_little_training
from war_experiments.auditing.evidence import Check, Evidence, Trials

# Shares of an edge. An untrained network has leanings of its own, which in a decoy have a standard
# deviation of up to 0.17, so `_MISLED` is three and a half of those.
LEARNT, _MISLED = 0.5, -0.6
_SURE = 3.5  # Standard errors, for the luck of the audit's own games.

_CAUSES = {
    "late": "Likely each reward is stored one step late, or an episode's last reward is lost.",
    "early": "Likely each reward is stored one step early, and so goes to the action before.",
    "next": "Likely each action is stored with the next observation, and not with its own.",
}
_WEAK = (
    "The pipeline may only be weak or short, so train for longer; "
    "if that does not help, see whether its updates reach the policy."
)


def learns(trials: Trials, reward: str) -> Check:
    check, share = partial(Check, f"learns_{reward}"), _share(trials[reward])
    figures = {"earned": trials[reward].earned.value, "best": trials[reward].best, "share": share}
    finding = f"With the reward {reward} and a peek at its cards, it took {share:z.0%} of the edge."
    if has_learnt(trials[reward]):
        return check("pass", finding, "", figures)
    if (found := credit(trials)).status == "fail":
        return check("fail", finding, found.cause, figures)
    return check("skipped", finding, _WEAK, figures)


def credit(trials: Trials) -> Check:
    """Whether a reward is credited to the observation and the action that earned it."""
    figures = {name: _share(trials[name]) for name in _CAUSES}
    shares = ", ".join(f"{share:z.0%} in {name}" for name, share in figures.items())
    check = partial(Check, "credit", finding=f"Of the decoys' edge it took {shares}.")
    misled = [name for name in _CAUSES if _is_misled(trials[name])]
    if doubt := too_little_training(trials, *_CAUSES):
        return check("skipped", cause=doubt, figures=figures)
    if len(misled) > 1 and max(figures.values()) < 0:
        cause = "It learns to lose, so likely the reward, advantage or loss has the wrong sign."
        return check("fail", cause=cause, figures=figures)
    if misled:
        return check("fail", cause=_CAUSES[min(misled, key=figures.__getitem__)], figures=figures)
    if all(has_learnt(trials[name]) for name in _CAUSES):
        return check("pass", figures=figures)
    return check("skipped", cause=_WEAK, figures=figures)


def has_learnt(own: Evidence) -> bool:
    return _share(own) >= LEARNT and own.earned.value > _SURE * own.earned.error


def _is_misled(own: Evidence) -> bool:
    return own.earned.value + _SURE * own.earned.error < _MISLED * own.best


def _share(own: Evidence) -> float:
    """1 for always choosing the highest card, 0 for choosing blindly, about -1 for the lowest."""
    return own.earned.value / own.best
