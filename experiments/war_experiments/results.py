"""The result of a duel, and of several trainings taken together."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from war_env import Rules
from war_env._support.checks import InputError
from war_experiments.stats.verdicts import (
    ALPHA,
    Verdict,
    check_margin,
    enough_deals,
    round_up,
    verdict_of,
    verdict_words,
)

DUEL_KEYS = ("score", "low", "high", "games", "unfinished", "verdict")


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A score with its 95% interval, and what follows from them."""

    score: float
    low: float
    high: float
    games: int
    unfinished: int
    rules: Rules = field(repr=False)
    margin: float = field(repr=False)
    verdict: Verdict = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "verdict", verdict_of(self.low, self.high, self.fair, self.margin))

    @property
    def fair(self) -> float:
        return 1 / self.rules.players

    def figures(self) -> dict[str, Any]:
        """The figures and the verdict, as they stand in JSON and CSV."""
        return {key: getattr(self, key) for key in DUEL_KEYS}

    def __str__(self) -> str:
        return (
            f"{self.score:.2%} (95% interval {self.low:.2%} to {self.high:.2%}, "
            f"{self.games:,} games): {verdict_words(self.verdict, self.margin)}"
        )


@dataclass(frozen=True, kw_only=True)
class DuelResult(Estimate):
    """How `agent` did against copies of `opponent`."""

    agent: str
    opponent: str
    seed: int
    comparisons: int = field(default=1, repr=False)
    """The number of duels whose intervals hold together with this one's."""

    @property
    def games_to_settle(self) -> int | None:
        """If undecided: the games that would give a verdict, even should there be no edge.

        An undecided interval holds the fair score, so a lead so far is no reason to expect fewer.
        """
        if self.verdict != "undecided":
            return None
        enough = enough_deals(self.rules.players, self.margin, self.comparisons)
        return round_up(max(enough * self.rules.players, 2 * self.games))

    def __str__(self) -> str:
        needed = self.games_to_settle
        advice = f"; about {needed:,} games would settle it" if needed else ""
        return f"{self.agent} against {self.opponent}: {super().__str__()}{advice}"


@dataclass(frozen=True, kw_only=True)
class AcrossSeeds(Estimate):
    """The mean score of an algorithm, over `seeds` trainings."""

    seeds: int

    def __str__(self) -> str:
        return f"across {self.seeds} seeds: {super().__str__()}"


def across_seeds(results: Iterable[DuelResult], margin: float | None = None) -> AcrossSeeds:
    """The interval and verdict for an algorithm, from one duel for each of several trainings.

    The training is the sampling unit, and this is Student's t-interval over their scores, never
    narrower than the duels' own noise allows. Unlike a duel's interval it is approximate: it
    cannot see a rare kind of training that none of the seeds met. Give each duel its own seed.
    """
    from scipy.special import stdtrit

    duels = list(results)
    if not all(isinstance(result, DuelResult) for result in duels):
        raise TypeError("across_seeds takes the results of duel(), one for each training")
    if len(duels) < 2:
        raise InputError(f"across_seeds needs the results of 2 or more trainings, not {len(duels)}")
    if len({result.rules for result in duels}) > 1:
        raise InputError("across_seeds needs duels under the same rules")
    scores = [result.score for result in duels]
    mean, count = statistics.fmean(scores), len(scores)
    between = float(stdtrit(count - 1, 1 - ALPHA / 2)) * statistics.stdev(scores) / math.sqrt(count)
    # Duels with one seed share their luck, so their errors add up where others partly cancel.
    by_seed: defaultdict[int, float] = defaultdict(float)
    for result in duels:
        by_seed[result.seed] += (result.high - result.low) / 2
    within = math.hypot(*by_seed.values()) / count
    half_width = max(between, within)
    return AcrossSeeds(
        score=mean,
        low=max(0.0, mean - half_width),
        high=min(1.0, mean + half_width),
        games=sum(result.games for result in duels),
        unfinished=sum(result.unfinished for result in duels),
        rules=duels[0].rules,
        margin=min(result.margin for result in duels) if margin is None else check_margin(margin),
        seeds=count,
    )
