"""From an interval to a verdict, and how many deals a verdict takes."""

import math
import numbers
from statistics import NormalDist
from typing import Any, Literal

from war_env.support.checks import InputError

Verdict = Literal["no_edge", "better", "worse", "undecided"]

ALPHA = 0.05
# The share of default runs in which equal agents may miss `no_edge` anywhere in the table.
_MISS_RATE = 0.001


def check_margin(margin: Any) -> float:
    if isinstance(margin, bool) or not isinstance(margin, numbers.Real):
        raise TypeError(f"margin must be a number such as 0.005, not {margin!r}")
    if not 1e-6 <= float(margin) < 0.5:
        raise InputError(
            f"margin must be above 0 (at least 1e-06) and below 0.5, not {margin!r}; "
            "0.005 is half a point"
        )
    return float(margin)


def verdict_of(
    low: float, high: float, fair: float, margin: float, unfinished: float = 0.0
) -> Verdict:
    """`unfinished` is the share of the games that were stopped, and scored as fair.

    Such games could go either way, so `no_edge` must hold if all were lost, and if all were won.
    """
    if fair - margin <= low - unfinished * fair and high + unfinished * (1 - fair) <= fair + margin:
        return "no_edge"
    if low > fair:
        return "better"
    return "worse" if high < fair else "undecided"


def enough_deals(players: int, margin: float, comparisons: int = 1) -> int:
    """The deals needed for equal agents to get `no_edge` in all comparisons in 99.9% of runs.

    Between equal agents, the seats' win probabilities in one deal sum to 1. So the variance of a
    deal's score is at most (players - 1) / players**3, under any rules.
    """
    half_width = math.sqrt(2 * math.log(2 * comparisons / ALPHA))
    z_power = NormalDist().inv_cdf(1 - _MISS_RATE / (2 * comparisons))
    asymptotic = ((half_width + z_power) / margin) ** 2 * (players - 1) / players**3
    # The extra deals allow for skew, and for the first blocks' poor estimates of the variance.
    return math.ceil(1.03 * asymptotic + 3 * (players - 1) / margin)


def round_up(games: float) -> int:
    """Round up to two significant digits."""
    step = 10 ** max(math.floor(math.log10(games)) - 1, 0)
    return int(math.ceil(games / step) * step)


def points(share: float) -> str:
    """A difference of scores in percentage points: `0.5 points` for 0.005."""
    return f"{100 * share:g} point{'' if math.isclose(share, 0.01) else 's'}"


def points_at_most(bound: float) -> str:
    """An upper bound in points, rounded up to two significant digits."""
    return points(round_up(bound * 1e12) / 1e12)
