"""Playing a tournament's duels, and skipping the later duels of an agent that failed."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

from war_agents.inspection import AgentInfo
from war_agents.user_code.limits import Limits
from war_agents.user_code.usage import Usage
from war_env import AgentError, ObservationLevel
from war_env.observations import OBSERVATION_LEVELS
from war_experiments.duels.chunks import Played
from war_experiments.duels.lineup import failure_of
from war_experiments.duels.results import DuelResult
from war_experiments.duels.run import Duel, Run
from war_experiments.duels.tallies import Tallies
from war_experiments.output.progress import Progress, part_of
from war_experiments.tournaments.results import Pairing

STOPPED = "the run was stopped first"


class Referee:
    """Holds the results and failures so far. Valid at any time, even before the agents load.

    `labels` name the `contestants`, and then their common opponent, if there is one.
    """

    def __init__(
        self,
        labels: Sequence[str],
        contestants: int,
        pairs: Sequence[tuple[int, int]],
        limits: Limits,
    ) -> None:
        self._labels, self._contestants, self._pairs = labels, contestants, pairs
        self._limits = limits
        self.infos: Sequence[AgentInfo] = [AgentInfo()] * len(labels)
        self.tallies = Tallies()
        self.failures: dict[int, AgentError] = {}
        self._results: dict[tuple[int, int], DuelResult] = {}

    def admit(self, run: Run, max_observation: ObservationLevel) -> None:
        self.infos, self.tallies = run.infos, run.tallies
        allowed = OBSERVATION_LEVELS[: OBSERVATION_LEVELS.index(max_observation) + 1]
        for index, info in enumerate(run.infos):
            if info.failure:
                self._record_failure(index, info.failure)
            elif info.observation_level not in allowed and index < self._contestants:
                self.failures[index] = AgentError(
                    f"agent {self._labels[index]} is barred: it observes "
                    f"{info.observation_level}, and the most allowed is {max_observation}"
                )

    def play(
        self, run: Run, progress: Progress, announce: Callable[[tuple[int, int]], None]
    ) -> None:
        """Play every pair. Workers run ahead into later duels, but results count in order.

        So who fails first, and which duels are skipped for that, does not depend on the workers.
        """
        number, count = 0, len(self._pairs)
        while number < count:
            # Where a sequential duel's chunks end is not known, so no other duel can follow them.
            end = number + 1 if run.plan.until_decided else count
            ahead = filter(self._is_playable, itertools.islice(self._pairs, number, end))
            with run.playing(self._duel(run, sides) for sides in ahead) as answers:
                while number < end:
                    sides, part = self._pairs[number], part_of(progress, number, count)
                    number += 1
                    announce(sides)
                    if self._is_playable(sides) and not self._add_up(run, sides, answers, part):
                        break  # Start afresh, without the chunks of the agent that failed.

    def pairings(self) -> list[Pairing]:
        """A `Pairing` for every pair, played or not."""
        pairings = []
        for sides in self._pairs:
            errors = (str(self.failures[side]) for side in sides if side in self.failures)
            result = self._results.get(sides)
            error = None if result else next(errors, STOPPED)
            pairings.append(Pairing(self._labels[sides[0]], self._labels[sides[1]], result, error))
        return pairings

    def _is_playable(self, sides: tuple[int, int]) -> bool:
        return self.failures.keys().isdisjoint(sides)

    def _duel(self, run: Run, sides: tuple[int, int]) -> Duel:
        return run.duel(sides, [self._labels[side] for side in sides])

    def _add_up(
        self, run: Run, sides: tuple[int, int], answers: Iterator[Played], progress: Progress
    ) -> bool:
        """Record a duel's result, or its failure. Return whether it has a result."""
        check = functools.partial(self._check_usage, run, sides)
        try:
            self._results[sides] = run.add_up(self._duel(run, sides), answers, progress, check)
        except AgentError as failure:
            self._record_failure(sides[failure.side], failure)
        return sides in self._results

    def _check_usage(self, run: Run, sides: Sequence[int], usage: Sequence[Usage]) -> None:
        """Each process knows only its own chunks, so the whole duel's usage is checked here."""
        for side, (index, used) in enumerate(zip(sides, usage, strict=True)):
            agent, level = run.lineup.agents[index], self.infos[index].observation_level
            if used.seconds > self._limits.time_limit:
                raise failure_of(agent, side, self._limits.too_slow)
            if OBSERVATION_LEVELS.index(used.observation_level) > OBSERVATION_LEVELS.index(level):
                cause = (
                    f"is barred: it observes {used.observation_level} in play, but observed "
                    f"{level} when it was first loaded"
                )
                raise failure_of(agent, side, cause)

    def _record_failure(self, index: int, failure: AgentError) -> None:
        if index >= self._contestants:  # Without the common opponent, nothing can be played.
            raise failure
        self.failures[index] = failure
