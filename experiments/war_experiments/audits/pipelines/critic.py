"""Is the pipeline's `value` right, in a trial where every policy gets the same rewards?

A critic starts near 0, so a value that is too low may only need more training.
"""

from functools import partial

from war_experiments.audits.pipelines.trials import STEP_REWARD
from war_experiments.audits.records import Check, Trials, not_applicable, unfinished

_RIGHT, _TOO_HIGH = (0.8, 1.2), 1.5  # Ratios to the true value.
_MIN_GAMES = 500


def critic(trials: Trials, terminations: Check, training_deals: Check) -> Check:
    if (trial := trials.get("steps")) is None:
        return unfinished("critic")
    if (values := trial.values) is None:
        return not_applicable("critic", "The pipeline defines no value().")
    ratio = values.predicted / values.true
    check = partial(
        Check,
        "critic",
        finding=f"With a reward for each step, value averaged {ratio:.2f} times the true "
        f"{values.true:.2f}.",
        figures={"said": values.predicted, "true": values.true, "ratio": ratio},
    )
    if training_deals.status == "fail":
        return check("skipped", cause="The audit cannot tell while training repeats its deals.")
    if (games := len(trial.trained_on)) < _MIN_GAMES:
        cause = f"Training is too short to tell: it played {games} games, not {_MIN_GAMES}."
        return check("skipped", cause=cause, remedy="Train for more steps.")
    # An untrained network may exceed the ratio by chance, but hardly ever predicts more than 2.
    if ratio > _TOO_HIGH and (values.predicted > 2 or terminations.status == "fail"):
        return check(
            "fail",
            cause="Likely the critic bootstraps through the end of an episode, unless its "
            "discount or units are not those of GAMMA and the reward, or it is a maximum over "
            "noisy values.",
            remedy="Where terminated is true, the target is the reward alone.",
        )
    # Even a critic that never sees an episode's end would stay below `_TOO_HIGH`.
    if _TOO_HIGH * values.true * (1 - values.gamma) > STEP_REWARD:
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
