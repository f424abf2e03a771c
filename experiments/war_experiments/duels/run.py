"""A run: the duels among some agents, under one plan."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from war_agents.inspection import AgentInfo
from war_agents.loading import trained_peek_rate
from war_agents.user_code.usage import Usage
from war_env.agent import agent_name
from war_env.support.machine import worker_count
from war_env.support.threads import map_on_threads
from war_experiments.duels.chunks import Chunk, Job, compile_now, cut, inspect_one, play_chunk
from war_experiments.duels.lineup import Lineup, failure_of
from war_experiments.duels.plan import Plan
from war_experiments.duels.results import DuelResult
from war_experiments.duels.tallies import Tallies
from war_experiments.output.progress import Progress, no_progress
from war_experiments.stats.tally import Tally

MapJobs: TypeAlias = Callable[[Callable[..., Any], Iterable[Job]], Generator[Any, None, None]]
"""Yields `work(lineup, job, heartbeat)` for each job, in order, from threads or a cluster."""


@dataclass
class Run:
    plan: Plan
    lineup: Lineup
    map_jobs: MapJobs
    infos: list[AgentInfo]
    """For each agent of the lineup."""
    tallies: Tallies = field(default_factory=Tallies)

    def play(
        self,
        sides: tuple[int, int],
        progress: Progress = no_progress,
        row: Sequence[str] = (),
        *,
        again: bool = False,
        check: Callable[[Sequence[Usage]], None] = lambda usage: None,
    ) -> DuelResult:
        """Play a duel, or finish one that a checkpoint holds.

        Args:
            sides: The indices of the scored agent and of its opponent.
            progress: Called after each chunk.
            row: The names of a table's row, from which the duel gets a seed of its own.
            again: Play the row a second time, on fresh deals.
            check: Gets each side's usage in this duel so far, and raises to end the duel.
        """
        key = f"{sides[0]}-{sides[1]}"
        if again:
            key, row = f"{key}-again", [*row, "again"]
        plan = self.plan.for_row(*row) if row else self.plan
        tally = self.tallies.by_duel.get(key) or Tally.empty(plan.rules.players)
        check(self.tallies.usage_in(key))

        matches = plan.matches if any(self.infos[side].correlates_games for side in sides) else 1
        chunks = (
            Chunk(sides, plan, deals, matches, self.tallies.usage_in(key))
            for deals in cut(tally.deals, plan.deals, plan.until_decided)
        )
        answers = self.map_jobs(play_chunk, chunks)
        try:
            while not plan.may_stop(tally) and (played := next(answers, None)):
                self._refuse_changed_files(sides, played.usage)
                check(self.tallies.usage_in(key, plus=played.usage))
                tally += played.tally
                self.tallies.add(key, sides, tally, played.usage)
                progress(tally.deals / plan.deals)
        finally:
            answers.close()
            self.lineup.end_duel()
        progress(1.0)

        agent, opponent = (agent_name(self.lineup.agents[side]) for side in sides)
        result = plan.result(agent, opponent, tally)
        _warn_of_unfinished_games(result)
        return result

    def _refuse_changed_files(self, sides: Sequence[int], usage: Sequence[Usage]) -> None:
        for side, index in enumerate(sides):
            if file := self.tallies.usage_by_agent[index].changed_file(usage[side]):
                cause = f"has no one score, since {file} changed while it played"
                raise failure_of(self.lineup.agents[index], side, cause)


StartRun: TypeAlias = Callable[[Lineup], contextlib.AbstractContextManager[Run]]


@contextlib.contextmanager
def start_local_run(plan: Plan, lineup: Lineup, workers: int | None) -> Iterator[Run]:
    """Inspect the agents, and yield a run on this machine's threads."""
    threads = lineup.usable_workers(worker_count(workers))

    def map_jobs(work: Callable[..., Any], jobs: Iterable[Job]) -> Generator[Any, None, None]:
        return map_on_threads(functools.partial(work, lineup), jobs, threads)

    compile_now()
    with contextlib.closing(lineup):
        jobs = [Job((index,), plan) for index in range(len(lineup.agents))]
        infos = list(map_jobs(inspect_one, jobs))
        for agent, info in zip(lineup.agents, infos, strict=True):
            _warn_of_another_peek_rate(agent_name(agent), info, plan.peek_rate)
        yield Run(plan, lineup, map_jobs, infos)


def _warn_of_another_peek_rate(name: str, info: AgentInfo, rate: float) -> None:
    if (trained_at := trained_peek_rate(info.trained_on)) not in (None, rate):
        warnings.warn(
            f"{name} is playing at peek_rate={rate:g}, but it was trained at "
            f"{trained_at:g}; --peek-rate {trained_at:g} would match it",
            stacklevel=1,
        )


def _warn_of_unfinished_games(result: DuelResult) -> None:
    if (share := result.unfinished / result.games) > 0.01:
        warnings.warn(
            f"{result.agent} against {result.opponent}: {share:.1%} of the games were unfinished "
            f"after {result.rules.max_battles:,} battles. They score as draws, which can hide an "
            "edge",
            stacklevel=4,
        )
