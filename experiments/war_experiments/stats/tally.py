"""Sufficient statistics for the intervals, in constant memory for any number of deals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

_BLOCKS = 48
# The false-positive rate of `Tally.dependent`. With 64 matches, so strict a test can miss about a
# doubled variance, which the betting intervals are wide enough to absorb.
_DEPENDENCE_ALPHA = 1e-5


@dataclass(frozen=True, eq=False)
class Tally:
    """Tallies of separate deals add up. A *match* is the deals after one `Agent.start`."""

    counts: NDArray[np.int64]
    """[block, points]: the deals with each total. Deal number `d` is in block `d.bit_length()`."""
    unfinished: int = 0
    matches: int = 0
    size_squares: int = 0
    """The sum over matches of `deals ** 2`."""
    score_squares: float = 0.0
    """The sum over matches of `deals * mean ** 2`."""

    @classmethod
    def empty(cls, players: int) -> "Tally":
        return cls(np.zeros((_BLOCKS, players**2 + 1), np.int64))

    @classmethod
    def of(cls, players: int, deals: range, points: NDArray[np.uint8], unfinished: int) -> "Tally":
        """The tally of one match. `points` has each deal's total, from 0 to `players ** 2`."""
        width = players**2 + 1
        _, blocks = np.frexp(np.arange(deals.start, deals.stop))
        counts = np.bincount(blocks * width + points, minlength=_BLOCKS * width)
        return cls(counts.reshape(_BLOCKS, width), unfinished).as_one_match()

    def as_one_match(self) -> "Tally":
        deals = self.deals
        return Tally(self.counts, self.unfinished, 1, deals**2, deals * self.mean**2)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    @property
    def players(self) -> int:
        return math.isqrt(self.counts.shape[1] - 1)

    @property
    def deals(self) -> int:
        return int(self.counts.sum())

    @property
    def scores(self) -> NDArray[np.float64]:
        """The score of a deal in each column."""
        return np.linspace(0, 1, self.counts.shape[1])

    @property
    def mean(self) -> float:
        most = self.counts.shape[1] - 1
        return int(self.counts.sum(axis=0) @ np.arange(most + 1)) / int(most * self.deals)

    @property
    def variance(self) -> float:
        return float(self.counts.sum(axis=0) @ (self.scores - self.mean) ** 2) / self.deals

    @property
    def dependent(self) -> bool:
        """Whether the matches' scores vary more than independent deals allow (chi-squared test)."""
        if self.matches < 2 or self.variance < 1e-12:
            return False
        chi_squared = (self.score_squares - self.deals * self.mean**2) / self.variance
        return bool(chdtrc(self.matches - 1, max(chi_squared, 0)) < _DEPENDENCE_ALPHA)
