"""Are the deals of `evaluate` fresh? These checks allow for seeds that collide by chance."""

import numpy as np

from war_experiments.audits.records import Check, Trials, not_applicable, repeats

_UNSEEN = "The audit saw no game of {} in the env that it was given."
_MAX_IN_EVALUATION = 0.1
"""The share of repeats that is allowed."""


def no_evaluate(name: str) -> Check:
    return not_applicable(name, "The pipeline defines no evaluate().")


def evaluation_deals(trials: Trials) -> Check:
    calls = [claim.deals for trial in trials.values() for claim in trial.claims]
    if not calls:
        return no_evaluate("evaluation_deals")
    games, repeated = sum(map(len, calls)), sum(map(repeats, calls))
    if not games:
        return Check("evaluation_deals", "skipped", cause=_UNSEEN.format("evaluate"))
    finding = f"Of {games:,} games of evaluate, {repeated:,} repeated a deal of the same call."
    figures = {"games": games, "repeats": repeated}
    if repeated <= _MAX_IN_EVALUATION * games:
        return Check("evaluation_deals", "pass", finding, "", figures)
    cause = (
        "Likely the same seed goes to every reset, or vector envs get consecutive seeds, "
        "which share deals since env i takes seed + i."
    )
    remedy = "Seed each env once, and keep the seeds of vector envs far apart."
    return Check("evaluation_deals", "fail", finding, cause, figures, remedy)


def held_out(trials: Trials) -> Check:
    """Check that `evaluate` does not use the deals that `train` played."""
    evaluated = [trial for trial in trials.values() if trial.claims]
    if not evaluated:
        return no_evaluate("held_out")
    if not any(len(trial.trained_on) for trial in evaluated):
        return Check("held_out", "skipped", cause=_UNSEEN.format("train"))
    reused = np.concatenate(
        [np.isin(claim.deals, trial.trained_on) for trial in evaluated for claim in trial.claims]
    )
    if not len(reused):
        return Check("held_out", "skipped", cause=_UNSEEN.format("evaluate"))
    figures = {"games": len(reused), "trained_on": int(reused.sum())}
    finding = f"Of {len(reused):,} games of evaluate, {reused.sum():,} were on deals of train."
    if reused.mean() > _MAX_IN_EVALUATION:
        cause = "Likely evaluate seeds its env as train did, and so tests on the training deals."
        remedy = "Use the seed that evaluate is given."
        return Check("held_out", "fail", finding, cause, figures, remedy)
    return Check("held_out", "pass", finding, "", figures)
