"""Confidence intervals for a mean score, by betting (Waudby-Smith and Ramdas, 2020).

To test whether the true score is as low as `m`, bet on each deal scoring above `m`. If it truly
is `m`, the bet is fair, and by Ville's inequality the probability that the bettor's wealth ever
reaches `2 / alpha` is at most `alpha / 2`. The interval is every `m` that neither this bet nor the
opposite bet rejects. It is valid for any number of deals and any scores from 0 to 1.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from war_experiments.stats.tally import Tally

Floats = NDArray[np.float64]

# The largest share of the wealth that one deal may lose.
_MAX_LOSS = 0.95
# A sequential run puts this share of its wealth on the bet that suits its margin.
_MAIN_BET_WEIGHT = 0.9
_LARGEST_BET = 8


def fixed_interval(tally: Tally, alpha: float = 0.05) -> tuple[float, float]:
    """For a number of deals fixed in advance. About 1.39 times as wide as the normal interval."""
    counts, scores = tally.counts[tally.counts.any(axis=1)], tally.scores
    # The best bet depends on the variance, which a block must estimate from earlier blocks only.
    earlier = np.cumsum(counts, axis=0) - counts
    seen = earlier.sum(axis=1) + 1
    mean = (earlier @ scores + 0.5) / seen
    variance = ((earlier * (scores - mean[:, None]) ** 2).sum(axis=1) + 0.25) / seen
    bets = np.sqrt(2 * math.log(2 / alpha) / (tally.deals * variance))

    def log_wealth(scores: Floats, null: float) -> float:
        return float((counts * _log_returns(bets, scores, null)).sum())

    return _invert_test(tally, alpha, log_wealth)


def sequential_interval(
    tally: Tally, alpha: float = 0.05, margin: float | None = None
) -> tuple[float, float]:
    """Anytime-valid, so a run may check the interval and stop after any deal.

    The wealth is split over bets of many sizes. Given a `margin`, most goes on the bet that rules
    out that margin soonest between equal agents: margin / variance.
    """
    counts, players = tally.counts.sum(axis=0), tally.players
    if margin is None:
        bets = np.ldexp(float(_LARGEST_BET), -np.arange(18))
        weights = np.full(len(bets), 1 / len(bets))
    else:
        # Larger bets find large edges soon. Smaller ones settle edges near half the margin.
        main = margin * players**3 / (players - 1)
        lowest = min(-2, math.floor(math.log2(0.25 / main)))  # Rankings need small bets.
        powers = np.arange(lowest, max(math.log2(_LARGEST_BET / main), 1))
        bets = main * 2**powers
        weights = np.where(powers == 0, _MAIN_BET_WEIGHT, (1 - _MAIN_BET_WEIGHT) / (len(bets) - 1))

    def log_wealth(scores: Floats, null: float) -> float:
        return float(
            np.logaddexp.reduce(_log_returns(bets, scores, null) @ counts + np.log(weights))
        )

    return _invert_test(tally, alpha, log_wealth)


def interval_over_matches(tally: Tally, alpha: float, sequential: bool) -> tuple[float, float]:
    """Hoeffding's interval, which is valid even if the deals within a match are correlated."""
    if sequential:  # Alpha spending: over all numbers of matches, these shares sum to alpha.
        alpha /= tally.matches * (tally.matches + 1)
    half_width = math.sqrt(tally.size_squares * math.log(2 / alpha) / 2) / tally.deals
    return max(tally.mean - half_width, 0.0), min(tally.mean + half_width, 1.0)


def _log_returns(bets: Floats, scores: Floats, null: float) -> Floats:
    """[bet, score]: the log of the factor by which one deal multiplies the wealth."""
    allowed = np.minimum(bets, _MAX_LOSS / max(null, 1e-12))
    returns: Floats = np.log1p(allowed[:, None] * (scores - null))
    return returns


def _invert_test(
    tally: Tally, alpha: float, log_wealth: Callable[[Floats, float], float]
) -> tuple[float, float]:
    def lowest(scores: Floats, mean: float) -> float:
        def excess(null: float) -> float:  # Decreasing in `null`.
            return log_wealth(scores, null) - math.log(2 / alpha)

        if excess(0.0) <= 0:
            return 0.0
        return mean if excess(mean) >= 0 else float(brentq(excess, 0.0, mean, xtol=1e-12))

    scores, mean = tally.scores, tally.mean
    return lowest(scores, mean), max(mean, 1 - lowest(1 - scores, 1 - mean))
