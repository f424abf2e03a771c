"""Playing a tournament's duels, and keeping the agents that failed out of the rest."""

from collections.abc import Sequence

from war_env import AgentError, ObservationLevel
from war_env.agent import agent_name
from war_env.observations import OBSERVATION_LEVELS
from war_experiments.ranking.results import Pairing
from war_experiments.running.progress import Progress
from war_experiments.running.runs import Run


class Referee:
    """`labels` name the contestants. If the run has one more agent, that is their opponent."""

    def __init__(self, run: Run, labels: Sequence[str], most_allowed: ObservationLevel) -> None:
        self.run, self._contestants = run, len(labels)
        self._labels = [*labels, *map(agent_name, run.lineup.agents[len(labels) :])]
        self.failures: dict[int, AgentError] = {}
        allowed = OBSERVATION_LEVELS[: OBSERVATION_LEVELS.index(most_allowed) + 1]
        for index, examined in enumerate(run.examined):
            if examined.failure:
                self._charge(index, examined.failure)
            elif examined.observation_level not in allowed and index < self._contestants:
                self.failures[index] = AgentError(
                    f"agent {self._labels[index]} is barred: it observes "
                    f"{examined.observation_level}, and the most allowed is {most_allowed}"
                )

    def play(self, sides: tuple[int, int], progress: Progress) -> Pairing:
        agent, opponent = (self._labels[side] for side in sides)
        if self.failures.keys().isdisjoint(sides):
            try:
                result = self.run.play(sides, progress, (agent, opponent))
                return Pairing(agent, opponent, result, None)
            except AgentError as failure:
                self._charge(sides[failure.side], failure)
        failed = sides[0] if sides[0] in self.failures else sides[1]
        return Pairing(agent, opponent, None, str(self.failures[failed]))

    def _charge(self, index: int, failure: AgentError) -> None:
        if index >= self._contestants:  # Without the common opponent, nothing can be played.
            raise failure
        self.failures[index] = failure
