"""Playing a tournament's duels in isolation, and keeping agents that failed out of the rest."""

import contextlib
import dataclasses
import functools
import time
from collections.abc import Iterable, Iterator, Sequence

from war_env import Agent, ObservationLevel, Rules, View
from war_env.agent import agent_name
from war_env.observations import OBSERVATION_LEVELS
from war_experiments.results import DuelResult
from war_experiments.running import isolation
from war_experiments.running.checkpoints import Checkpoint
from war_experiments.running.isolation import AgentFailure, Examination, Limits
from war_experiments.running.marks import Entrant, Examined
from war_experiments.running.plan import Plan
from war_experiments.running.progress import Progress
from war_experiments.running.runs import Run, running
from war_experiments.running.workforce import Workforce, hire


class Referee:
    """`names` are those of the contestants. One more of `agents` is the opponent of them all."""

    def __init__(
        self, agents: Sequence[Agent], names: Sequence[str], limits: Limits, most: ObservationLevel
    ) -> None:
        self._agents, self._contestants = agents, len(names)
        self._names = [*names, *map(agent_name, agents[len(names) :])]
        self._limits, self._most = limits, most
        self._not_loaded: dict[int, AgentFailure] = {}
        self._examined = [Examined()] * len(agents)
        self.levels: dict[int, ObservationLevel] = {}
        self.errors: dict[int, str] = {}
        self.views: dict[int, View | None] = {}

    @contextlib.contextmanager
    def running(
        self, plan: Plan, workers: int | None, scheduler: str | None, saved: Checkpoint, kind: str
    ) -> Iterator[Run]:
        def examine_here(marked: bool) -> list[Examined]:
            with hire(list(map(Entrant, self._agents)), workers) as here:
                self._examine(here, range(len(self._agents)), plan.rules, marked)
            return self._examined

        try:
            with running(plan, self._agents, workers, scheduler, saved, kind, examine_here) as run:
                if scheduler and self._not_loaded:  # Perhaps only the workers have what they need.
                    self._examine(run.workforce, list(self._not_loaded), plan.rules, False)
                for index, failure in self._not_loaded.items():
                    self._fail(index, failure)
                yield run
        finally:
            isolation.dismiss_idle_processes()

    def play(
        self, run: Run, sides: tuple[int, int], progress: Progress
    ) -> tuple[str, str, DuelResult | None, str | None]:
        """The two names, and the result or the error."""
        agent, opponent = (self._names[side] for side in sides)
        if self.errors.keys().isdisjoint(sides):
            limits = dataclasses.replace(self._limits, began=time.time())
            work = functools.partial(isolation.play_isolated, limits)
            try:
                return agent, opponent, run.play(sides, progress, (agent, opponent), work), None
            except AgentFailure as failure:
                self._fail(sides[failure.side], failure)
        return agent, opponent, None, self.errors.get(sides[0]) or self.errors[sides[1]]

    def _examine(
        self, workforce: Workforce, indices: Iterable[int], rules: Rules, marked: bool
    ) -> None:
        jobs = [Examination((index,), rules, marked) for index in indices]
        answers = workforce.map(
            functools.partial(isolation.examine, Limits(self._limits.timeout)), jobs
        )
        allowed = OBSERVATION_LEVELS[: OBSERVATION_LEVELS.index(self._most) + 1]
        for job, answer in zip(jobs, answers, strict=True):
            (index,) = job.sides
            if isinstance(answer, AgentFailure):
                self._not_loaded[index] = answer
                continue
            self._not_loaded.pop(index, None)
            self.levels[index], self._examined[index] = answer
            if self.levels[index] not in allowed and index < self._contestants:
                self.errors[index] = (
                    f"agent {self._names[index]} is barred: it observes {self.levels[index]}, "
                    f"and the most allowed is {self._most}"
                )

    def _fail(self, index: int, failure: AgentFailure) -> None:
        if index >= self._contestants:  # Without the common opponent, nothing can be played.
            raise failure
        self.errors[index], self.views[index] = str(failure), failure.view
