"""Is the pipeline's `value` right, where each step pays the same and no policy changes anything?

A critic starts near 0, so a value that is too low may only be unfinished.
"""

from functools import partial

from war_experiments.auditing.deals import too_little_training
from war_experiments.auditing.evidence import Check, Trials
from war_experiments.auditing.trials import STEP_PAY

_NO_VALUE = "The pipeline has no value."
_SHORT_SIGHTED = "At so low a discount, a faulty critic would be too near the truth to tell."
# Ratios to the true value.
_RIGHT, _TOO_HIGH, _SETTLED = (0.8, 1.2), 1.5, 0.9
# Shares of the value that lies beyond a time limit. A sound critic gets there by bootstrapping,
# and so lags: one that has just `_SETTLED` without limits has about a third.
_NONE_OF_IT, _MOST_OF_IT = (-0.3, 0.15), 0.6


def critic(trials: Trials) -> Check:
    values, limited = trials["steps"].values, trials["limit"].values
    if values is None or limited is None:
        return Check("critic", "skipped", cause=_NO_VALUE)
    ratio = values.said / values.true
    check = partial(
        Check,
        "critic",
        finding=f"With a reward for each step, value averaged {ratio:.2f} times the true "
        f"{values.true:.2f}.",
        figures={"said": values.said, "true": values.true, "ratio": ratio},
    )
    if doubt := too_little_training(trials, "steps"):
        return check("skipped", cause=doubt)
    # A network may start as high as this by chance, but hardly twice, or as high as 2.
    if ratio > _TOO_HIGH and (limited.said > _TOO_HIGH * limited.true or values.said > 2):
        return check(
            "fail",
            cause="Likely the critic bootstraps through the end of an episode, unless its "
            "discount or units are not those of GAMMA and the reward, or it is a maximum over "
            "noisy values.",
        )
    if _TOO_HIGH * values.true * (1 - values.gamma) > STEP_PAY:  # Even endless pay is worth less.
        return check("skipped", cause=_SHORT_SIGHTED)
    if _RIGHT[0] <= ratio <= _RIGHT[1]:
        return check("pass")
    return check(
        "skipped",
        cause="The critic may only be weak or short of training; if more does not help, see "
        "whether its discount and its units are those of GAMMA and the reward.",
    )


def time_limits(trials: Trials) -> Check:
    values, plain = trials["limit"].values, trials["steps"].values
    if values is None or plain is None:
        return Check("time_limits", "skipped", cause=_NO_VALUE)
    check = partial(
        Check,
        "time_limits",
        finding=f"Under time limits, value averaged {values.said:.2f}; the truth is "
        f"{values.true:.2f}, or {values.until_cut:.2f} if a limit were the end.",
        figures={"said": values.said, "true": values.true, "until_limit": values.until_cut},
    )
    if doubt := too_little_training(trials, "steps", "limit"):
        return check("skipped", cause=doubt)
    if values.true < 1.5 * values.until_cut:
        return check("skipped", cause=_SHORT_SIGHTED)
    if not _RIGHT[0] <= plain.said / plain.true <= _RIGHT[1]:
        return check("skipped", cause="The audit cannot tell until the check critic passes.")
    share = (values.said - values.until_cut) / (values.true - values.until_cut)
    if _NONE_OF_IT[0] < share < _NONE_OF_IT[1] and plain.said >= _SETTLED * plain.true:
        return check(
            "fail",
            cause="Likely a time limit is treated as the end: where truncated is true, bootstrap "
            "from the episode's final observation.",
        )
    if share >= _MOST_OF_IT and values.said <= _RIGHT[1] * values.true:
        return check("pass")
    return check("skipped", cause="The critic has not settled, and may only be weak or short.")
