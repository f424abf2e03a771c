"""Is the pipeline's `value` right, where each step pays the same and no policy changes anything?

A critic starts near 0, so a value that is too low may only be unfinished.
"""

from functools import partial

from war_experiments.audits.pipelines.trials import STEP_PAY
from war_experiments.audits.records import Check, Trials, unfinished

_RIGHT, _TOO_HIGH = (0.8, 1.2), 1.5  # Ratios to the true value.
_FEWEST_GAMES = 500


def critic(trials: Trials, terminations: Check, doubt: str) -> Check:
    """`doubt` says why nothing that was learnt can be trusted; it is empty if it can."""
    if (trial := trials.get("steps")) is None:
        return unfinished("critic")
    if (values := trial.values) is None:
        return Check("critic", "skipped", cause="The pipeline defines no value().", applies=False)
    ratio = values.said / values.true
    check = partial(
        Check,
        "critic",
        finding=f"With a reward for each step, value averaged {ratio:.2f} times the true "
        f"{values.true:.2f}.",
        figures={"said": values.said, "true": values.true, "ratio": ratio},
    )
    if doubt:
        return check("skipped", cause=doubt)
    if (games := len(trial.trained_on)) < _FEWEST_GAMES:
        cause = f"Training is too short to tell: it played {games} games, not {_FEWEST_GAMES}."
        return check("skipped", cause=cause, remedy="Train for more steps.")
    # A network may start as high as this by chance, but hardly as high as 2.
    if ratio > _TOO_HIGH and (values.said > 2 or terminations.status == "fail"):
        return check(
            "fail",
            cause="Likely the critic bootstraps through the end of an episode, unless its "
            "discount or units are not those of GAMMA and the reward, or it is a maximum over "
            "noisy values.",
            remedy="Where terminated is true, the target is the reward alone.",
        )
    if _TOO_HIGH * values.true * (1 - values.gamma) > STEP_PAY:  # Even endless pay is worth less.
        cause = "At so low a discount, a faulty critic would be too near the truth to tell."
        return check("skipped", cause=cause, remedy="Audit it with a discount of 0.7 or more.")
    if _RIGHT[0] <= ratio <= _RIGHT[1]:
        return check("pass")
    return check(
        "skipped",
        cause="The critic may only be weak or short of training.",
        remedy="Train for more steps. If that does not help, see whether the critic's discount "
        "and units are those of GAMMA and the reward.",
    )
