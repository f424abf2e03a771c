"""Many agents: a round robin, or a leaderboard against one opponent."""

import dataclasses
import itertools
import math
import numbers
import os
import statistics
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from war_agents.loading import StoredAgent, find_agent
from war_env import ObservationLevel, Rules, View
from war_env._support.checks import InputError, one_of
from war_env.agent import agent_name
from war_env.observations import OBSERVATION_LEVELS
from war_env.rules import as_rules
from war_experiments.duels import AnyAgent
from war_experiments.results import DUEL_KEYS, DuelResult
from war_experiments.running.checkpoints import Checkpoint
from war_experiments.running.defaults import DEFAULT_MARGIN, DEFAULT_TIMEOUT
from war_experiments.running.entries import Entry, enter
from war_experiments.running.isolation import Limits
from war_experiments.running.plan import Plan
from war_experiments.running.progress import Progress, no_progress, part_of
from war_experiments.running.referee import Referee

# With `until_decided`, so that agents whose scores lie twice as far apart are ranked apart.
_WIDEST = 0.04
# The time limit for hand-ins, which is some ten times what a plain function takes.
_GAMES_A_SECOND, _LEAST_SECONDS = 2000, 60


@dataclass(frozen=True)
class Pairing:
    """One duel of a tournament. It has a result or an error."""

    agent: str
    opponent: str
    result: DuelResult | None
    error: str | None


@dataclass(frozen=True)
class Standing:
    """One agent's mean over its duels. One that failed or was barred has only an error."""

    agent: str
    observation_level: ObservationLevel | None
    rank: int | None = None
    """One more than the number of agents that are surely better."""
    score: float | None = None
    low: float | None = None
    high: float | None = None
    error: str | None = None
    name: str = ""
    """The student's, where the path tells it."""
    line: str | None = None
    """The line of code that failed."""
    view: View | None = None
    """What a plain function had been given when it failed."""


@dataclass(frozen=True)
class Tournament:
    """What `tournament` found. All its intervals hold together with 95% confidence.

    Attributes:
        rules: The rules that were played.
        seed: The seed that repeats it. Each duel has its own, which follows from this one.
        margin: The largest edge that counts as none.
        against: The name of the common opponent; None in a round robin.
        pairings: For each duel, its `agent` and `opponent`, and a `result` or an `error`.
        standings: For each `agent`, its `rank`, `score`, `low`, `high` and `observation_level`.
            They go from the best to the worst, and those with an `error` come last.
        peek_rate: The chance, at each war, that a peek showed the ranks.
        by_name: Whether there were hand-ins, so that agents are shown by each standing's `name`.
    """

    rules: Rules
    seed: int
    margin: float
    against: str | None
    pairings: tuple[Pairing, ...]
    standings: tuple[Standing, ...]
    peek_rate: float = 1.0
    by_name: bool = False

    def shown_as(self) -> dict[str, str]:
        """What tables and plots call each agent."""
        return {own.agent: own.name if self.by_name else own.agent for own in self.standings}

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
            }
            for pairing in self.pairings
        ]

    def table(self) -> dict[tuple[str, str], tuple[float, float, float]]:
        """The score, low and high of each agent against each opponent."""
        return _scores(self.pairings, mirror=self.against is None and self.rules.players == 2)


class TournamentInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a tournament. `finished` holds the duels that were over by then."""

    def __init__(self, finished: Tournament) -> None:
        super().__init__()
        self.finished = finished


def tournament(
    agents: Iterable[AnyAgent] | Mapping[str, AnyAgent],
    against: AnyAgent | None = None,
    rules: Rules | str = "choose",
    games: int | None = None,
    seed: int | None = None,
    margin: float = DEFAULT_MARGIN,
    workers: int | None = None,
    *,
    max_observation: ObservationLevel = "peek",
    timeout: float = DEFAULT_TIMEOUT,
    time_limit: float | None = None,
    peek_rate: float = 1.0,
    until_decided: bool = False,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
    playing: Callable[[str], None] | None = None,
) -> Tournament:
    """Duel every agent against every other, or each against one opponent.

    Agents run in processes of their own. One that fails gets an error, and the others go on.

    Args:
        agents: Agents, functions of a `View`, or names for `make_agent`, or folders or zips of
            hand-ins; or a dict from the names to show to agents.
        against: The opponent of all; None plays a round robin.
        rules: A `Rules`, or a preset's name.
        games: The games of each duel, rounded up to whole deals. None plays enough for equal
            agents to get `no_edge`.
        seed: Makes the run repeatable. None takes the checkpoint's, or draws a new one.
        margin: The largest edge that counts as none; 0.005 is half a point.
        workers: Cores to play on; None for all.
        max_observation: Agents that see more than this level are barred.
        timeout: The seconds that an agent may take to load, or to answer one call.
        time_limit: The seconds that a whole duel may take. None is no limit, but for hand-ins it
            is a second for every 2,000 games, and at least a minute.
        peek_rate: The chance, at each war, that a peek shows the ranks.
        until_decided: Stop a duel once it has a verdict, and an interval narrow enough to rank
            by. `games` is then the most to play.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        checkpoint: A file that keeps the run's progress, and that it resumes from.
        progress: Called now and then with the share of the work that is done.
        playing: Called with the names of those who play, before each duel.
    """
    one_of("max_observation", max_observation, OBSERVATION_LEVELS)
    for name, seconds in (
        ("timeout", timeout),
        ("time_limit", 1 if time_limit is None else time_limit),
    ):
        if not isinstance(seconds, numbers.Real) or not float(seconds) > 0:
            raise InputError(f"{name} must be a number of seconds above 0, not {seconds!r}")
    with tempfile.TemporaryDirectory(prefix="war-hand-ins-", ignore_cleanup_errors=True) as scratch:
        entries = enter(agents, Path(scratch))
        if len(entries) < (2 if against is None else 1):
            raise InputError("a tournament needs two agents, or one and an opponent (--against)")
        saved = Checkpoint(checkpoint)
        seed = saved.seed if seed is None else seed
        pairs = _pairs(len(entries), as_rules(rules).players, against is not None)
        plan = Plan.make(rules, games, seed, margin, peek_rate, until_decided, len(pairs))
        plan = dataclasses.replace(plan, widest=_WIDEST)
        everyone = [entry.agent for entry in entries] + (
            [] if against is None else [find_agent(against)]
        )
        if time_limit is None and any(entry.handed_in for entry in entries):
            time_limit = max(_LEAST_SECONDS, plan.deals * plan.rules.players // _GAMES_A_SECOND)
        limits = Limits(float(timeout), math.inf if time_limit is None else float(time_limit))
        referee = Referee(everyone, [entry.label for entry in entries], limits, max_observation)
        opponent = None if against is None else agent_name(everyone[-1])
        kind, pairings = "round robin" if against is None else "leaderboard", []
        try:
            with referee.running(plan, workers, scheduler, saved, kind) as run:
                for index, pair in enumerate(pairs):
                    if playing:
                        playing(
                            " v ".join(entries[side].name for side in pair if side < len(entries))
                        )
                    share = part_of(progress, index, len(pairs))
                    pairings.append(Pairing(*referee.play(run, pair, share)))
        except KeyboardInterrupt:
            if not pairings:
                raise
            raise TournamentInterrupted(
                _outcome(plan, entries, referee, opponent, pairings, False)
            ) from None
        return _outcome(plan, entries, referee, opponent, pairings, True)


def _outcome(
    plan: Plan,
    entries: Sequence[Entry],
    referee: Referee,
    against: str | None,
    pairings: list[Pairing],
    whole: bool,
) -> Tournament:
    failed = {entries[index].label for index in referee.errors}
    counted = pairings
    if against is None:  # Only means over the same opponents can be ranked.
        counted = [one for one in pairings if whole and not failed & {one.agent, one.opponent}]
    scores = _scores(counted, mirror=against is None and plan.rules.players == 2)
    standings = _standings(
        entries, referee, scores, "no opponent left" if whole else "the run was stopped first"
    )
    if against is not None:
        order = [standing.agent for standing in standings]
        pairings = sorted(pairings, key=lambda pairing: order.index(pairing.agent))
    by_name = any(entry.handed_in for entry in entries)
    return Tournament(
        plan.rules,
        plan.seed,
        plan.margin,
        against,
        tuple(pairings),
        standings,
        plan.peek_rate,
        by_name,
    )


def _pairs(count: int, players: int, one_opponent: bool) -> list[tuple[int, int]]:
    if one_opponent:
        return [(index, count) for index in range(count)]
    # With more than two players, A among copies of B says nothing of B among copies of A.
    return list(
        (itertools.combinations if players == 2 else itertools.permutations)(range(count), 2)
    )


def _scores(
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


def _standings(
    entries: Sequence[Entry],
    referee: Referee,
    scores: Mapping[tuple[str, str], tuple[float, float, float]],
    without_score: str,
) -> tuple[Standing, ...]:
    means = {}
    for entry in entries:
        if own := [figures for (agent, _), figures in scores.items() if agent == entry.label]:
            means[entry.label] = [statistics.fmean(column) for column in zip(*own, strict=True)]

    def standing(index: int, entry: Entry) -> Standing:
        known = Standing(entry.label, referee.levels.get(index), name=entry.name)
        if entry.label in means:
            score, low, high = means[entry.label]
            rank = 1 + sum(other[1] > high for other in means.values())
            return dataclasses.replace(known, rank=rank, score=score, low=low, high=high)
        error = referee.errors.get(index, without_score)
        line = entry.agent.line_of(error) if isinstance(entry.agent, StoredAgent) else None
        return dataclasses.replace(known, error=error, line=line, view=referee.views.get(index))

    everyone = itertools.starmap(standing, enumerate(entries))
    return tuple(sorted(everyone, key=lambda own: (own.rank or math.inf, -(own.score or 0))))
