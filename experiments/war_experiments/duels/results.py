"""The result of a duel, and the mean result of several trainings."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from war_env import Rules
from war_env.rules import describe_rules
from war_env.support.checks import InputError
from war_experiments.stats.verdicts import (
    ALPHA,
    Verdict,
    check_margin,
    enough_deals,
    points,
    round_up,
    verdict_of,
)

DUEL_KEYS = ("score", "low", "high", "games", "unfinished", "verdict")
_DEPENDENT = (
    "The score differed between starts of the agents more than chance allows, as when a slot is "
    "drawn once in start(), or a program learns from game to game. So the interval counts starts "
    "and not deals, and is wide. Draw for each game, and finish any learning before the duel."
)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A score with its 95% interval, and its verdict."""

    score: float
    low: float
    high: float
    games: int
    unfinished: int
    rules: Rules = field(repr=False)
    margin: float = field(repr=False)
    verdict: Verdict = field(init=False)

    def __post_init__(self) -> None:
        share = self.unfinished / self.games
        verdict = verdict_of(self.low, self.high, self.fair, self.margin, share)
        object.__setattr__(self, "verdict", verdict)

    @property
    def fair(self) -> float:
        """The score of a player without an edge: one over the number of players."""
        return 1 / self.rules.players

    def figures(self) -> dict[str, Any]:
        """The figures and the verdict, as written to JSON and CSV."""
        return {key: getattr(self, key) for key in DUEL_KEYS}

    def words(self) -> str:
        """The verdict in words."""
        if self.verdict != "no_edge":
            return self.verdict
        if self.low <= self.fair <= self.high:
            return f"no edge beyond ±{points(self.margin)}"
        return f"real edge, below {points(self.margin)}"

    def caveats(self) -> list[str]:
        """Sentences on what the verdict does not say, or on why there is none."""
        if self.verdict == "no_edge" and not self.low <= self.fair <= self.high:
            side = "above" if self.low > self.fair else "below"
            return [f"The interval lies {side} fair, so the edge is real, and below the margin."]
        if self._too_many_unfinished:
            return [
                f"{100 * self.unfinished / self.games:.3g}% of the games were unfinished after "
                f"{self.rules.max_battles:,} battles. They might have gone either way, so an edge "
                f"of {points(self.margin)} cannot be ruled out."
            ]
        return []

    @property
    def _margin_left(self) -> float:
        """The margin that would remain if all unfinished games were wins."""
        return self.margin - self.unfinished / self.games * (1 - self.fair)

    @property
    def _too_many_unfinished(self) -> bool:
        ignoring_unfinished = verdict_of(self.low, self.high, self.fair, self.margin)
        return self.verdict == "undecided" and (
            ignoring_unfinished == "no_edge" or self._margin_left <= 0
        )

    def _summary(self) -> str:
        return (
            f"{self.score:.2%} (95% interval {self.low:.2%} to {self.high:.2%}, "
            f"{self.games:,} games): {self.words()}"
        )

    def __str__(self) -> str:
        if caveats := self.caveats():
            return f"{self._summary()}. {' '.join(caveats)}"
        return self._summary()


@dataclass(frozen=True, kw_only=True)
class DuelResult(Estimate):
    """How one agent did against copies of another.

    Attributes:
        agent: The name of the agent that is scored.
        opponent: The name of the agent in the other seats.
        score: The share of the games won. A game that nobody won counts as `fair`.
        low: The lower end of the score's 95% interval.
        high: The interval's upper end.
        games: The games that were played.
        unfinished: The games that were stopped at `max_battles`.
        rules: The rules that were played.
        margin: The largest edge that counts as none.
        verdict: "no_edge" (none beyond the margin), "better", "worse" or "undecided".
        seed: The seed that repeats this duel.
        comparisons: The number of duels whose intervals hold jointly at 95%, this duel included.
        peek_rate: The chance, at each war, that a peek showed the ranks.
        dependent: Whether an agent's games were correlated, which widens the interval.
    """

    agent: str
    opponent: str
    seed: int
    comparisons: int = field(default=1, repr=False)
    peek_rate: float = field(default=1.0, repr=False)
    dependent: bool = field(default=False, repr=False)

    @property
    def games_to_settle(self) -> int | None:
        """The games needed for a verdict even with no edge; None if decided, or more cannot help.

        An undecided interval contains the fair score, so a lead so far does not lower the estimate.
        """
        if self.verdict != "undecided" or self._too_many_unfinished or self.dependent:
            return None
        enough = enough_deals(self.rules.players, self._margin_left, self.comparisons)
        return round_up(max(enough * self.rules.players, 2 * self.games))

    def caveats(self) -> list[str]:
        caveats = super().caveats()
        if self.dependent:
            caveats.append(_DEPENDENT)
        return caveats

    def _summary(self) -> str:
        needed = self.games_to_settle
        advice = f"; about {needed:,} games would settle it" if needed else ""
        rate = f" at peek_rate={self.peek_rate:g}" if self.peek_rate != 1 else ""
        return f"{self.agent} against {self.opponent}{rate}: {super()._summary()}{advice}"


@dataclass(frozen=True, kw_only=True)
class AcrossSeeds(Estimate):
    """The mean score of several trained models.

    Attributes:
        seeds: The number of models, each trained separately.
        score: The share of the games won. A game that nobody won counts as `fair`.
        low: The lower end of the score's 95% interval.
        high: The interval's upper end.
        games: The games that were played.
        unfinished: The games that were stopped at `max_battles`.
        rules: The rules that were played.
        margin: The largest edge that counts as none.
        verdict: "no_edge" (none beyond the margin), "better", "worse" or "undecided".
    """

    seeds: int

    def caveats(self) -> list[str]:
        missed = 1 - ALPHA ** (1 / self.seeds)  # All seeds miss such a share in 5% of runs.
        return [
            *super().caveats(),
            f"This speaks of these {self.seeds} models: up to {missed:.0%} of other trainings "
            "could differ from them unseen.",
        ]

    def _summary(self) -> str:
        return f"across {self.seeds} seeds: {super()._summary()}"


def across_seeds(results: Iterable[DuelResult], margin: float | None = None) -> AcrossSeeds:
    """The interval and verdict for the mean of several models, from one duel for each.

    The training is the sampling unit, and this is Student's t-interval over their scores, never
    narrower than the duels' own noise allows. Unlike a duel's interval it is approximate: it
    cannot reflect a rare training outcome that none of the seeds produced, as its caveat says.

    Args:
        results: Duels under the same rules and against the same opponent, ideally with different
            seeds.
        margin: The largest edge that counts as none; None takes the duels' smallest.
    """
    from scipy.special import stdtrit

    duels = list(results)
    if not all(isinstance(result, DuelResult) for result in duels):
        raise TypeError("across_seeds takes the results of duel(), one for each training")
    if len(duels) < 2:
        raise InputError(f"across_seeds needs the results of 2 or more trainings, not {len(duels)}")
    for name in ("rules", "opponent", "peek_rate"):
        differing = list(dict.fromkeys(getattr(result, name) for result in duels))
        if len(differing) > 1:
            first, second = (describe_rules(v) if name == "rules" else v for v in differing[:2])
            raise InputError(
                f"across_seeds needs duels with the same {name}, not {first} and {second}"
            )
    scores = [result.score for result in duels]
    mean, count = statistics.fmean(scores), len(scores)
    between = float(stdtrit(count - 1, 1 - ALPHA / 2)) * statistics.stdev(scores) / math.sqrt(count)
    # Duels that share a seed are correlated, so their errors add linearly, not in quadrature.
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
