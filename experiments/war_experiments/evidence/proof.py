"""A bound on the edge of every strategy, from a check of each war of random games."""

import contextlib
import math
import warnings
from collections import Counter
from dataclasses import dataclass, field

from scipy.special import betaincinv

from war_env import ObservationLevel, Rules
from war_env.rules import as_rules
from war_env.settings import Settings
from war_env.support.machine import worker_count
from war_env.support.seeds import as_seed, derive
from war_env.support.threads import Heartbeat, map_on_threads
from war_env.symmetry import CheckResult, check_games, draws_for, mean_wars
from war_experiments.defaults import DEFAULT_BOUND
from war_experiments.duels.results import DuelResult
from war_experiments.output.progress import Progress, no_progress
from war_experiments.stats.verdicts import ALPHA, check_margin, points_at_most

_GAMES_PER_JOB = 1024
# Caps a run without a margin, at four times the work of the default rules.
_MAX_FLIPS = 400_000_000

TRUST = (
    "The bound trusts that the random bits are random, and that an action enters the game only "
    "through the flip."
)


@dataclass(frozen=True)
class Proof:
    """What `prove` found.

    Attributes:
        positions: The wars that were checked.
        fighters: The fighters in those wars. Each is checked separately.
        flips: The flips tried: one for each action, each time a fighter's cards were laid.
        failures: The fighters for whom the check failed, so that a choice might matter.
        with_different_ranks: The fighters whose laid cards were not all of one rank.
        games: The games whose wars were checked.
        failed_games: The games in which a war failed the check.
        bound: With 95% confidence, no strategy's score is farther than this from fair. Like a
            margin, 0.0001 is a hundredth of a point. It is 1 if nothing was proved.
        example: The first war that failed, card by card, as lines of text.
    """

    positions: int
    fighters: int
    flips: int
    failures: int
    with_different_ranks: int
    games: int = 0
    failed_games: int = 0
    bound: float = 1.0
    example: tuple[str, ...] = field(default=(), repr=False)

    @property
    def holds(self) -> bool:
        """Whether there were wars, and all of them passed."""
        return self.positions > 0 and self.failures == 0

    def rules_out(self, result: DuelResult) -> bool:
        """Whether a duel's `result` contradicts the check.

        If no war failed, any interval that excludes fair counts, because a duel that stops early
        ends just beyond fair and so within the bound. Otherwise it must lie beyond the bound.
        """
        tolerance = 0 if self.holds else self.bound
        return max(result.low - result.fair, result.fair - result.high) > tolerance

    def __str__(self) -> str:
        if not self.positions:
            return "No war came up, so nothing was checked and nothing is proved."
        if not self.games:  # Pickles from 0.1.0 lack this field.
            return f"{self.positions:,} wars were checked, but no whole game, so there is no bound."
        bound = (
            f"No strategy can gain or lose more than {points_at_most(self.bound)}, with 95% "
            "confidence."
            if self.bound < 0.5
            else "The check puts no useful bound on a strategy's edge."
        )
        if self.failures:
            return (
                f"{bound} {self.failed_games:,} of {self.games:,} random games hold a war in "
                "which the choice could matter."
            )
        return (
            f"{bound} In all {self.positions:,} wars of {self.games:,} random games, no slot could "
            "be better than another."
        )


def prove(
    rules: Rules | str = "choose",
    *,
    seed: int | None = None,
    margin: float | None = None,
    observation_level: ObservationLevel = "memory",
    peek_rate: float = 1.0,
    workers: int | None = None,
    progress: Progress = no_progress,
) -> Proof:
    """Bound the edge of every strategy at once, by checking each war of random games.

    A war passes if nobody can see how the engine laid its cards, and every slot leads to the same
    distribution of next positions. Until a war fails, any strategy fares exactly as random play
    does. So its edge is at most the probability that a game contains a failing war.

    Args:
        rules: A `Rules`, or a preset's name.
        seed: Makes the run repeatable; None draws a new one.
        margin: Play enough games to reach this bound if none fails. None is 0.0001, but plays
            fewer games where that would take long, as with more than four war cards.
        observation_level: The most that the strategies see.
        peek_rate: At the level "peek", the chance at each war that a peek shows the ranks.
        workers: Cores to play on; None for all. The result does not depend on it.
        progress: Called now and then with the share of the work that is done.
    """
    settings = Settings(as_rules(rules), observation_level, peek_rate=peek_rate)
    seed, workers = derive(as_seed(seed), "proof"), worker_count(workers)
    if peek_rate != 1 and observation_level != "peek":
        warnings.warn(f"peek_rate does nothing at the level {observation_level}", stacklevel=2)
    found = _check_games(settings, seed, _games_for(margin, settings.rules), workers, progress)
    counts = found.counts
    games, failed = counts["games"], counts["failed_games"]
    bound = 1.0
    if counts["positions"] and failed < games:
        # Clopper and Pearson's exact upper bound on the chance that a game fails.
        bound = float(betaincinv(failed + 1, games - failed, 1 - ALPHA))
    return Proof(
        positions=counts["positions"],
        fighters=counts["fighters"],
        flips=counts["flips"],
        failures=counts["failures"],
        with_different_ranks=counts["with_different_ranks"],
        games=games,
        failed_games=failed,
        bound=bound,
        example=found.example,
    )


def _games_for(margin: float | None, rules: Rules) -> int:
    wanted = DEFAULT_BOUND if margin is None else check_margin(margin)
    games = math.ceil(math.log(ALPHA) / math.log1p(-wanted))
    if margin is not None:
        return games
    wars = mean_wars(rules, seed=0, games=200)
    flips = 2 * wars * rules.war_cards * draws_for(rules, rules.war_cards)
    return min(games, math.ceil(_MAX_FLIPS / max(flips, 1)))


def _check_games(
    settings: Settings, seed: int, games: int, workers: int, progress: Progress
) -> CheckResult:
    def work(first: int, heartbeat: Heartbeat) -> CheckResult:
        return check_games(settings, seed, range(first, min(first + size, games)), heartbeat)

    check_games(Settings(Rules()), 0, range(1))  # Compile here, where Ctrl-C can interrupt it.
    max_size = _GAMES_PER_JOB * 24 // draws_for(settings.rules, settings.rules.war_cards) + 1
    size = min(_GAMES_PER_JOB, max_size, math.ceil(games / 16))
    found = CheckResult(Counter())
    with contextlib.closing(map_on_threads(work, range(0, games, size), workers)) as parts:
        for part in parts:
            found += part
            progress(found.counts["games"] / games)
    return found
