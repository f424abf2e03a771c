"""Confidence intervals for a mean score, by betting (Waudby-Smith and Ramdas, 2020).

To test whether the true score is as low as `m`, bet on each deal scoring above `m`. If it truly
is `m`, the game is fair, and by Ville's inequality one's wealth ever reaches `2 / alpha` with a
chance of at most `alpha / 2`. The interval is every `m` that neither this nor the opposite bet
rules out. It holds for any number of deals and any scores from 0 to 1.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

Floats = NDArray[np.float64]

# The share of its wealth that a bet may lose on one deal.
_MOST_AT_RISK = 0.95
# A sequential run does not know its length, so it splits its wealth over bets of all these sizes.
_ALL_BETS: Floats = np.ldexp(1.0, np.arange(3, -15, -1))
_BLOCKS = 48


@dataclass(frozen=True, eq=False)
class Tally:
    """All that an interval needs from any number of deals. Tallies of separate deals add up."""

    counts: NDArray[np.int64]
    """[block, points]: the deals with each total. Deal number `d` is in block `d.bit_length()`."""
    unfinished: int = 0

    @classmethod
    def empty(cls, players: int) -> "Tally":
        return cls(np.zeros((_BLOCKS, players**2 + 1), np.int64))

    @classmethod
    def of(cls, players: int, deals: range, points: NDArray[np.uint8], unfinished: int) -> "Tally":
        """From the points of each deal, of which there are at most `players ** 2`."""
        width = players**2 + 1
        _, blocks = np.frexp(np.arange(deals.start, deals.stop))
        counts = np.bincount(blocks * width + points, minlength=_BLOCKS * width)
        return cls(counts.reshape(_BLOCKS, width), unfinished)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.counts + other.counts, self.unfinished + other.unfinished)

    @property
    def deals(self) -> int:
        return int(self.counts.sum())

    @property
    def scores(self) -> Floats:
        """The score of a deal in each column."""
        return np.linspace(0, 1, self.counts.shape[1])

    @property
    def mean(self) -> float:
        most = self.counts.shape[1] - 1
        return int(self.counts.sum(axis=0) @ np.arange(most + 1)) / int(most * self.deals)

    @property
    def variance(self) -> float:
        return float(self.counts.sum(axis=0) @ (self.scores - self.mean) ** 2) / self.deals


def fixed_interval(tally: Tally, alpha: float = 0.05) -> tuple[float, float]:
    """For a number of deals that was fixed beforehand. About 1.39 times the normal interval."""
    counts, scores = tally.counts[tally.counts.any(axis=1)], tally.scores
    # The best bet depends on the variance, which each block may only take from earlier blocks.
    earlier = np.cumsum(counts, axis=0) - counts
    seen = earlier.sum(axis=1) + 1
    mean = (earlier @ scores + 0.5) / seen
    variance = ((earlier * (scores - mean[:, None]) ** 2).sum(axis=1) + 0.25) / seen
    bets = np.sqrt(2 * math.log(2 / alpha) / (tally.deals * variance))

    def log_wealth(scores: Floats, null: float) -> float:
        return float((counts * _log_returns(bets, scores, null)).sum())

    return _not_ruled_out(tally, alpha, log_wealth)


def sequential_interval(tally: Tally, alpha: float = 0.05) -> tuple[float, float]:
    """Holds at all numbers of deals at once, so a run may look and stop whenever it likes."""
    counts = tally.counts.sum(axis=0)

    def log_wealth(scores: Floats, null: float) -> float:
        each = _log_returns(_ALL_BETS, scores, null) @ counts
        return float(np.logaddexp.reduce(each)) - math.log(len(_ALL_BETS))

    return _not_ruled_out(tally, alpha, log_wealth)


def _log_returns(bets: Floats, scores: Floats, null: float) -> Floats:
    """[bet, score]: the log of what a deal multiplies the wealth by."""
    allowed = np.minimum(bets, _MOST_AT_RISK / max(null, 1e-12))
    returns: Floats = np.log1p(allowed[:, None] * (scores - null))
    return returns


def _not_ruled_out(
    tally: Tally, alpha: float, log_wealth: Callable[[Floats, float], float]
) -> tuple[float, float]:
    def lowest(scores: Floats, mean: float) -> float:
        def excess(null: float) -> float:  # It falls as `null` rises.
            return log_wealth(scores, null) - math.log(2 / alpha)

        if excess(0.0) <= 0:
            return 0.0
        return mean if excess(mean) >= 0 else float(brentq(excess, 0.0, mean, xtol=1e-12))

    scores, mean = tally.scores, tally.mean
    return lowest(scores, mean), max(mean, 1 - lowest(1 - scores, 1 - mean))
