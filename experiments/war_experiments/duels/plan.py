"""How many deals a duel plays, when it may stop, and how its tally becomes a result."""

import dataclasses
import math
from dataclasses import dataclass

from war_env import Rules
from war_env.rules import as_rules
from war_env.support.checks import fraction, whole_number
from war_env.support.seeds import as_seed, derive
from war_experiments.duels.results import DuelResult
from war_experiments.stats.intervals import (
    fixed_interval,
    interval_over_matches,
    sequential_interval,
)
from war_experiments.stats.tally import Tally
from war_experiments.stats.verdicts import ALPHA, check_margin, enough_deals

_MAX_GAMES = 10**14
# A sequential run has a verdict once its interval is narrower than the margin, well before this
# many times the default number of deals.
_SEQUENTIAL_ROOM = 10


@dataclass(frozen=True)
class Plan:
    """The settings of some duels, whose intervals all hold together with 95% confidence."""

    rules: Rules
    deals: int
    seed: int
    margin: float
    peek_rate: float
    until_decided: bool
    comparisons: int
    command: str = "duel"
    """Which kind of run this is. A checkpoint records it."""
    max_width: float = 1.0
    """A sequential duel goes on, verdict or not, until its interval is no wider than this."""
    matches: int = 64
    """The starts of the agents in each chunk, if an agent may correlate the games of one start.
    It takes many starts to detect such correlation."""

    @classmethod
    def make(
        cls,
        rules: Rules | str,
        games: int | None,
        seed: int | None,
        margin: float,
        peek_rate: float = 1.0,
        until_decided: bool = False,
        comparisons: int = 1,
        command: str = "duel",
    ) -> "Plan":
        """Check a caller's arguments, and fill in the defaults."""
        rules, margin = as_rules(rules), check_margin(margin)
        if games is None:
            deals = enough_deals(rules.players, margin, comparisons)
            deals *= _SEQUENTIAL_ROOM if until_decided else 1
        else:
            deals = math.ceil(whole_number("games", games, 1, _MAX_GAMES) / rules.players)
        rate = fraction("peek_rate", peek_rate)
        sequential = bool(until_decided)
        return cls(rules, deals, as_seed(seed), margin, rate, sequential, comparisons, command)

    def for_row(self, *row: str) -> "Plan":
        """The same plan with a seed for this row, so that a table's rows are independent."""
        return dataclasses.replace(self, seed=derive(self.seed, "row", *row) % 2**32)

    def result(self, agent: str, opponent: str, tally: Tally) -> DuelResult:
        alpha = ALPHA / self.comparisons
        if dependent := tally.dependent:
            low, high = interval_over_matches(tally, alpha, self.until_decided)
        else:
            low, high = self.betting_interval(tally)
        return DuelResult(
            agent=agent,
            opponent=opponent,
            score=tally.mean,
            low=low,
            high=high,
            games=tally.deals * self.rules.players,
            unfinished=tally.unfinished,
            rules=self.rules,
            margin=self.margin,
            seed=self.seed,
            comparisons=self.comparisons,
            peek_rate=self.peek_rate,
            dependent=dependent,
        )

    def may_stop(self, tally: Tally) -> bool:
        """Whether a sequential duel has played enough."""
        if not (self.until_decided and tally.deals):
            return False
        result = self.result("", "", tally)
        if result.verdict != "undecided" and result.high - result.low <= self.max_width:
            return True
        # An interval as narrow as the margin has a verdict, unless unfinished or dependent games
        # are in the way. More games would help little with either.
        low, high = self.betting_interval(tally) if result.dependent else (result.low, result.high)
        return high - low <= min(self.margin, self.max_width)

    def betting_interval(self, tally: Tally) -> tuple[float, float]:
        alpha = ALPHA / self.comparisons
        if not self.until_decided:
            return fixed_interval(tally, alpha)
        return sequential_interval(tally, alpha, self.margin)
