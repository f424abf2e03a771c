"""Many agents: a round robin, or a leaderboard against one opponent."""

import dataclasses
import itertools
import numbers
import os
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from war_agents.loading import find_agent
from war_env import Agent, ObservationLevel, Rules
from war_env._support.checks import InputError, one_of
from war_env.agent import agent_name
from war_env.observations import OBSERVATION_LEVELS
from war_env.rules import as_rules
from war_experiments.duels import AnyAgent
from war_experiments.results import DUEL_KEYS, DuelResult
from war_experiments.running.checkpoints import Checkpoint
from war_experiments.running.defaults import DEFAULT_MARGIN, DEFAULT_TIMEOUT
from war_experiments.running.plan import Plan
from war_experiments.running.progress import Progress, no_progress, part_of
from war_experiments.running.referee import Referee

# With `until_decided`, so that agents whose scores lie twice as far apart are ranked apart.
_WIDEST = 0.04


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
    """

    rules: Rules
    seed: int
    margin: float
    against: str | None
    pairings: tuple[Pairing, ...]
    standings: tuple[Standing, ...]
    peek_rate: float = 1.0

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
                "seed": pairing.result and pairing.result.seed,
            }
            for pairing in self.pairings
        ]

    def table(self) -> dict[tuple[str, str], tuple[float, float, float]]:
        """The score, low and high of each agent against each opponent."""
        return _scores(self.pairings, mirror=self.against is None and self.rules.players == 2)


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
    peek_rate: float = 1.0,
    until_decided: bool = False,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> Tournament:
    """Duel every agent against every other, or each against one opponent.

    Agents run in processes of their own. One that fails gets an error, and the others go on.

    Args:
        agents: Agents, functions of a `View`, or names for `make_agent`; or a dict from the names
            to show to those.
        against: The opponent of all; None plays a round robin.
        rules: A `Rules`, or a preset's name.
        games: The games of each duel, rounded up to whole deals. None plays enough for equal
            agents to get `no_edge`.
        seed: Makes the run repeatable. None takes the checkpoint's, or draws a new one.
        margin: The largest edge that counts as none; 0.005 is half a point.
        workers: Cores to play on; None for all.
        max_observation: Agents that see more than this level are barred.
        timeout: The seconds that an agent may take to load, or to answer one call.
        peek_rate: The chance, at each war, that a peek shows the ranks.
        until_decided: Stop a duel once it has a verdict, and an interval narrow enough to rank
            by. `games` is then the most to play.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        checkpoint: A file that keeps the run's progress, and that it resumes from.
        progress: Called now and then with the share of the work that is done.
    """
    one_of("max_observation", max_observation, OBSERVATION_LEVELS)
    if not isinstance(timeout, numbers.Real) or not float(timeout) > 0:
        raise InputError(f"timeout must be a number of seconds above 0, not {timeout!r}")
    names, entered = _entrants(agents, fewest=2 if against is None else 1)
    saved = Checkpoint(checkpoint)
    seed = saved.seed if seed is None else seed
    pairs = _pairs(len(entered), as_rules(rules).players, against is not None)
    plan = Plan.make(rules, games, seed, margin, peek_rate, until_decided, len(pairs))
    plan = dataclasses.replace(plan, widest=_WIDEST)
    everyone = entered if against is None else [*entered, find_agent(against)]
    kind = "round robin" if against is None else "leaderboard"
    referee = Referee(everyone, names, float(timeout), max_observation)
    with referee.running(plan, workers, scheduler, saved, kind) as run:
        pairings = tuple(
            Pairing(*referee.play(run, pair, part_of(progress, index, len(pairs))))
            for index, pair in enumerate(pairs)
        )
    opponent = None if against is None else agent_name(everyone[-1])
    standings = _standings(referee, names, pairings, against is None, plan.rules.players)
    if against is not None:
        order = [standing.agent for standing in standings]
        pairings = tuple(sorted(pairings, key=lambda pairing: order.index(pairing.agent)))
    return Tournament(
        plan.rules, plan.seed, plan.margin, opponent, pairings, standings, plan.peek_rate
    )


def _entrants(
    agents: Iterable[AnyAgent] | Mapping[str, AnyAgent], fewest: int
) -> tuple[list[str], list[Agent]]:
    """The agents, not yet loaded, with names that differ."""
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise TypeError(f"agents must be a list of agents or names, not {agents!r}")
    found = list(map(find_agent, agents.values() if isinstance(agents, Mapping) else agents))
    if len(found) < fewest:
        raise InputError("a tournament needs two agents, or one and an opponent (--against)")
    names, seen = [], Counter[str]()
    for name in map(str, agents) if isinstance(agents, Mapping) else map(agent_name, found):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names, found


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
    referee: Referee,
    names: Sequence[str],
    pairings: Sequence[Pairing],
    round_robin: bool,
    players: int,
) -> tuple[Standing, ...]:
    """Duels with an agent that failed later are left out, so that all means are alike."""
    failed = {names[index] for index in referee.errors}
    counted = (one for one in pairings if not (round_robin and failed & {one.agent, one.opponent}))
    scores = _scores(counted, mirror=round_robin and players == 2)
    means = {}
    for index, name in enumerate(names):
        if own := [figures for (agent, _), figures in scores.items() if agent == name]:
            means[index] = [statistics.fmean(column) for column in zip(*own, strict=True)]
    ranked = [
        Standing(
            names[index],
            referee.levels[index],
            1 + sum(other[1] > high for other in means.values()),
            score,
            low,
            high,
        )
        for index, (score, low, high) in means.items()
    ]
    ranked.sort(key=lambda standing: (standing.rank, -(standing.score or 0)))
    rest = [
        Standing(
            name, referee.levels.get(index), error=referee.errors.get(index, "no opponent left")
        )
        for index, name in enumerate(names)
        if index not in means
    ]
    return (*ranked, *rest)
