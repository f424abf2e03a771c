"""Are the pipeline's deals fresh? These checks count, and allow for seeds that meet by chance."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from war_experiments.auditing.evidence import Check, Trials
from war_experiments.auditing.ledger import Deals

NO_EVALUATE = "The pipeline has no evaluate."
_UNSEEN = "The audit saw no game of {} in the env that it was given."
# Training may well come back to a few deals, as when it tracks its progress on fixed ones.
_MOST_IN_TRAINING, _MOST_IN_EVALUATION = 0.5, 0.1
_FEWEST_GAMES = 500


def training_deals(trials: Trials) -> Check:
    return _fresh(
        "training_deals",
        "train",
        (own.trained_on for own in trials.values()),
        _MOST_IN_TRAINING,
        "Likely the same seed goes to every reset or to every env; seed each env once.",
    )


def evaluation_deals(trials: Trials) -> Check:
    if not (calls := [claim.deals for own in trials.values() for claim in own.claims]):
        return Check("evaluation_deals", "skipped", cause=NO_EVALUATE)
    return _fresh(
        "evaluation_deals",
        "evaluate",
        calls,
        _MOST_IN_EVALUATION,
        "Likely the same seed goes to every reset, or vector envs get consecutive seeds, which "
        "share deals since env i takes seed + i.",
    )


def held_out(trials: Trials) -> Check:
    """Whether `evaluate` stays off the deals that `train` played."""
    check = partial(Check, "held_out")
    if not (evaluated := [own for own in trials.values() if own.claims]):
        return check("skipped", cause=NO_EVALUATE)
    if not any(len(own.trained_on) for own in evaluated):
        return check("skipped", cause=_UNSEEN.format("train"))
    known = np.concatenate(
        [
            np.isin(np.concatenate([c.deals for c in own.claims]), own.trained_on)
            for own in evaluated
        ]
    )
    if not len(known):
        return check("skipped", cause=_UNSEEN.format("evaluate"))
    figures = {"games": len(known), "trained_on": int(known.sum())}
    finding = f"Of {len(known):,} games of evaluate, {known.sum():,} were on deals of train."
    if known.mean() > _MOST_IN_EVALUATION:
        cause = "Likely evaluate seeds its env as train did, and so tests on the training deals."
        return check("fail", finding, cause, figures)
    return check("pass", finding, "", figures)


def too_little_training(trials: Trials, *names: str) -> str:
    """Why what was learnt in these trials could be the luck of a few deals; empty if not."""
    if training_deals(trials).status == "fail":
        return "The audit cannot tell while training repeats its deals."
    if (games := min(len(trials[name].trained_on) for name in names)) < _FEWEST_GAMES:
        return f"Training is too short to tell: it played {games} games, not {_FEWEST_GAMES}."
    return ""


def repeats(deals: Deals) -> int:
    """How many of these games were on a deal that an earlier one had."""
    return len(deals) - len(np.unique(deals))


def _fresh(name: str, function: str, calls: Iterable[Deals], most: float, cause: str) -> Check:
    games, again = np.sum([(len(deals), repeats(deals)) for deals in calls], axis=0).tolist()
    if not games:
        return Check(name, "skipped", cause=_UNSEEN.format(function))
    figures = {"games": games, "repeats": again}
    finding = f"Of {games:,} games of {function}, {again:,} repeated a deal of the same call."
    if again > most * games:
        return Check(name, "fail", finding, cause, figures)
    return Check(name, "pass", finding, "", figures)
