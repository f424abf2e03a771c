"""A tournament's results."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from war_env import ObservationLevel, Rules, View
from war_experiments.duels.results import DUEL_KEYS, DuelResult
from war_experiments.tournaments.hand_ins.download import Download


@dataclass(frozen=True)
class Pairing:
    """One duel of a tournament. It has a result or an error."""

    agent: str
    opponent: str
    result: DuelResult | None
    error: str | None


@dataclass(frozen=True)
class Standing:
    """An agent's mean score over its duels. A failed or barred agent has an error instead."""

    agent: str
    observation_level: ObservationLevel | None
    rank: int | None = None
    """One more than the number of agents that are surely better. Agents that peek rank last."""
    score: float | None = None
    low: float | None = None
    high: float | None = None
    error: str | None = None
    name: str = ""
    """The student's name, if the path gives it."""
    line: str | None = None
    """The line of code that failed."""
    view: View | None = None
    """The argument of a plain function when it failed."""
    passed_over: tuple[str, ...] = ()
    """A sentence for each cell of its notebook that raised or took too long."""
    skipped_cells: tuple[int, ...] = ()
    """The cells of its notebook that have the tag `skip-execution`."""
    student_id: str | None = None
    """The course platform's own id for the student."""
    remarks: tuple[str, ...] = ()
    """Warnings about a hand-in's files, such as which were left out."""
    trace: str | None = None
    """The agent's own frames that led to `line`, with their code."""

    @property
    def peeks(self) -> bool:
        """Whether it looks at its face-down cards, which no honest player can."""
        return self.observation_level == "peek"

    def columns(self) -> dict[str, Any]:
        """The CSV columns that marking needs besides the score."""
        return {
            "student_id": self.student_id,
            "peeks": self.peeks,
            "passed_over": "; ".join(self.passed_over) or None,
            "remarks": "; ".join(self.remarks) or None,
        }


@dataclass(frozen=True)
class Tournament:
    """The result of `tournament`. All its intervals hold simultaneously with 95% confidence.

    Attributes:
        rules: The rules that were played.
        seed: The seed that repeats the tournament. Each duel's seed is derived from it.
        margin: The largest edge that counts as none.
        against: The name of the common opponent; None in a round robin.
        pairings: For each duel, its `agent` and `opponent`, and a `result` or an `error`.
        standings: For each `agent`, its `rank`, `score`, `low`, `high` and `observation_level`.
            Sorted from best to worst, then agents that peek, then agents with an `error`.
            A student's standing also has their `name` and `student_id`, the notebook cells that
            were `passed_over`, and `remarks` on their files.
        peek_rate: The chance, at each war, that a peek showed the ranks.
        by_name: Whether there were hand-ins, so that agents are shown by each standing's `name`.
        downloads: How each folder or zip of hand-ins was read.
    """

    rules: Rules
    seed: int
    margin: float
    against: str | None
    pairings: tuple[Pairing, ...]
    standings: tuple[Standing, ...]
    peek_rate: float = 1.0
    by_name: bool = False
    downloads: tuple[Download, ...] = ()

    def shown_as(self) -> dict[str, str]:
        """Each agent's name in tables and plots."""
        return {row.agent: row.name if self.by_name else row.agent for row in self.standings}

    def rows(self) -> list[dict[str, Any]]:
        """A row for each pairing, as in JSON and CSV. Without a result, the verdict is `error`."""
        standings = {standing.agent: standing for standing in self.standings}
        failed = dict.fromkeys(DUEL_KEYS) | {"games": 0, "unfinished": 0, "verdict": "error"}
        return [
            {
                "agent": pairing.agent,
                "opponent": pairing.opponent,
                **(pairing.result.figures() if pairing.result else failed),
                "rank": standings[pairing.agent].rank,
                "observation_level": standings[pairing.agent].observation_level,
                "error": pairing.error,
                "name": standings[pairing.agent].name or pairing.agent,
                "duel_seed": pairing.result and pairing.result.seed,
                **standings[pairing.agent].columns(),
            }
            for pairing in self.pairings
        ]

    def table(self) -> dict[tuple[str, str], tuple[float, float, float]]:
        """The score, low and high of each agent against each opponent."""
        return scores_by_pair(
            self.pairings, mirror=self.against is None and self.rules.players == 2
        )


def scores_by_pair(
    pairings: Iterable[Pairing], mirror: bool
) -> dict[tuple[str, str], tuple[float, float, float]]:
    scores = {}
    for pairing in pairings:
        if result := pairing.result:
            scores[pairing.agent, pairing.opponent] = result.score, result.low, result.high
            if mirror:
                mirrored = 1 - result.score, 1 - result.high, 1 - result.low
                scores[pairing.opponent, pairing.agent] = mirrored
    return scores
