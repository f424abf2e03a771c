"""Playing a tournament's duels, and skipping the later duels of an agent that failed."""

import functools
from collections.abc import Sequence

from war_agents.inspection import AgentInfo
from war_agents.user_code.limits import Limits
from war_agents.user_code.usage import Usage
from war_env import AgentError, ObservationLevel
from war_env.observations import OBSERVATION_LEVELS
from war_experiments.duels.lineup import failure_of
from war_experiments.duels.results import DuelResult
from war_experiments.duels.run import Run
from war_experiments.duels.tallies import Tallies
from war_experiments.output.progress import Progress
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

    def play(self, run: Run, sides: tuple[int, int], progress: Progress) -> None:
        if self.failures.keys().isdisjoint(sides):
            try:
                row = [self._labels[side] for side in sides]
                check = functools.partial(self._check_usage, run, sides)
                self._results[sides] = run.play(sides, progress, row, check=check)
            except AgentError as failure:
                self._record_failure(sides[failure.side], failure)

    def pairings(self) -> list[Pairing]:
        """A `Pairing` for every pair, played or not."""
        pairings = []
        for sides in self._pairs:
            errors = (str(self.failures[side]) for side in sides if side in self.failures)
            result = self._results.get(sides)
            error = None if result else next(errors, STOPPED)
            pairings.append(Pairing(self._labels[sides[0]], self._labels[sides[1]], result, error))
        return pairings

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
