"""Many agents: a round robin, or a leaderboard against one opponent."""

import functools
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
from war_experiments.duels import AnyAgent, Plan, Run
from war_experiments.results import DUEL_KEYS, DuelResult
from war_experiments.running.checkpoints import Checkpoint
from war_experiments.running.defaults import DEFAULT_MARGIN, DEFAULT_TIMEOUT
from war_experiments.running.isolation import (
    AgentFailure,
    dismiss_idle_processes,
    level_of,
    play_isolated,
)
from war_experiments.running.progress import Progress, no_progress, part_of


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
    """The intervals of all pairings and standings hold together with 95% confidence."""

    rules: Rules
    seed: int
    margin: float
    against: str | None
    pairings: tuple[Pairing, ...]
    standings: tuple[Standing, ...]
    """From the best to the worst, then those with errors."""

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
    """Duel every agent against every other, or each against `against`, for `games` games.

    Agents run in processes of their own. One that raises, exits, takes over `timeout` seconds for
    one call, or sees more than `max_observation` gets an error, and the others go on.
    """
    one_of("max_observation", max_observation, OBSERVATION_LEVELS)
    if not isinstance(timeout, numbers.Real) or not float(timeout) > 0:
        raise InputError(f"timeout must be a number of seconds above 0, not {timeout!r}")
    names, entered = _entrants(agents, fewest=2 if against is None else 1)
    saved = Checkpoint(checkpoint)
    seed = saved.seed if seed is None else seed
    pairs = _pairs(len(entered), as_rules(rules).players, against is not None)
    plan = Plan.make(rules, games, seed, margin, peek_rate, until_decided, len(pairs))
    everyone = entered if against is None else [*entered, find_agent(against)]
    kind = "round robin" if against is None else "leaderboard"
    try:
        with plan.running(everyone, kind, saved, workers, scheduler) as run:
            referee = _Referee(run, names, float(timeout), max_observation)
            pairings = tuple(
                referee.play(*pair, part_of(progress, index, len(pairs)))
                for index, pair in enumerate(pairs)
            )
    finally:
        dismiss_idle_processes()
    opponent = None if against is None else agent_name(everyone[-1])
    standings = referee.standings(pairings, mirror=against is None and plan.rules.players == 2)
    if against is not None:
        order = [standing.agent for standing in standings]
        pairings = tuple(sorted(pairings, key=lambda pairing: order.index(pairing.agent)))
    return Tournament(plan.rules, plan.seed, plan.margin, opponent, pairings, standings)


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


class _Referee:
    """Plays the duels, and keeps agents that have failed out of the rest."""

    def __init__(
        self, run: Run, names: Sequence[str], timeout: float, max_observation: ObservationLevel
    ) -> None:
        self._run, self._entered = run, len(names)
        self._names = [*names, *map(agent_name, run.agents[len(names) :])]
        self._work = functools.partial(play_isolated, timeout)
        self._levels: dict[int, ObservationLevel] = {}
        self._errors: dict[int, str] = {}
        allowed = OBSERVATION_LEVELS[: OBSERVATION_LEVELS.index(max_observation) + 1]
        loading = run.workforce.map(functools.partial(level_of, timeout), run.agents)
        for index, level in enumerate(loading):
            if isinstance(level, AgentFailure):
                self._fail(index, level)
                continue
            self._levels[index] = level
            if level not in allowed and index < self._entered:
                self._errors[index] = (
                    f"agent {self._names[index]} is barred: it observes {level}, "
                    f"and the most allowed is {max_observation}"
                )

    def play(self, first: int, second: int, progress: Progress) -> Pairing:
        result = None
        if first not in self._errors and second not in self._errors:
            try:
                result = self._run.play(first, second, progress, self._work)
            except AgentFailure as failure:
                self._fail((first, second)[failure.side], failure)
        error = None if result else self._errors.get(first) or self._errors[second]
        return Pairing(self._names[first], self._names[second], result, error)

    def standings(self, pairings: Sequence[Pairing], mirror: bool) -> tuple[Standing, ...]:
        """Duels with an agent that failed later are left out, so that all means are alike."""
        failed = {self._names[index] for index in self._errors}
        round_robin = self._entered == len(self._names)
        counted = (
            one for one in pairings if not (round_robin and failed & {one.agent, one.opponent})
        )
        scores = _scores(counted, mirror)
        means = {}
        for index, name in enumerate(self._names[: self._entered]):
            if own := [figures for (agent, _), figures in scores.items() if agent == name]:
                means[index] = [statistics.fmean(column) for column in zip(*own, strict=True)]
        ranked = [
            Standing(
                self._names[index],
                self._levels[index],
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
                name, self._levels.get(index), error=self._errors.get(index, "no opponent left")
            )
            for index, name in enumerate(self._names[: self._entered])
            if index not in means
        ]
        return (*ranked, *rest)

    def _fail(self, index: int, failure: AgentFailure) -> None:
        if index >= self._entered:  # Without the common opponent, nothing can be played.
            raise failure
        self._errors[index] = str(failure)
