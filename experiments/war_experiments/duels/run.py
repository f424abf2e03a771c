"""A run: the duels among some agents, under one plan."""

import contextlib
import functools
import itertools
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
from war_experiments.duels.chunks import (
    Chunk,
    Job,
    Played,
    compile_now,
    cut,
    inspect_one,
    play_chunk,
)
from war_experiments.duels.lineup import Lineup, failure_of
from war_experiments.duels.plan import Plan
from war_experiments.duels.replicas import play_with_replicas
from war_experiments.duels.results import DuelResult
from war_experiments.duels.tallies import Tallies
from war_experiments.output.progress import Progress, no_progress
from war_experiments.stats.tally import Tally

MapJobs: TypeAlias = Callable[[Callable[..., Any], Iterable[Job]], Generator[Any, None, None]]
"""Yields `work(lineup, job, heartbeat)` for each job, in order, from threads or a cluster."""


@dataclass(frozen=True)
class Duel:
    """One duel of a run."""

    sides: tuple[int, int]
    """The indices of the scored agent and of its opponent."""
    key: str
    plan: Plan


@dataclass
class Run:
    plan: Plan
    lineup: Lineup
    map_jobs: MapJobs
    infos: list[AgentInfo]
    """For each agent of the lineup."""
    tallies: Tallies = field(default_factory=Tallies)

    def duel(self, sides: tuple[int, int], row: Sequence[str] = (), *, again: bool = False) -> Duel:
        """`row` names a table's row, and so seeds its duel. `again` gives the row fresh deals."""
        key = f"{sides[0]}-{sides[1]}"
        if again:
            key, row = f"{key}-again", [*row, "again"]
        return Duel(sides, key, self.plan.for_row(*row) if row else self.plan)

    def play(self, duel: Duel, progress: Progress = no_progress) -> DuelResult:
        """Play a duel, or finish one that a checkpoint holds."""
        with self.playing([duel]) as answers:
            return self.add_up(duel, answers, progress)

    @contextlib.contextmanager
    def playing(self, duels: Iterable[Duel]) -> Iterator[Iterator[Played]]:
        """What the chunks of these duels give, in order. No worker waits for a duel to end."""
        answers = self.map_jobs(play_chunk, itertools.chain.from_iterable(map(self._chunks, duels)))
        try:
            yield answers
        finally:
            answers.close()
            self.lineup.end_duel()

    def add_up(
        self,
        duel: Duel,
        answers: Iterator[Played],
        progress: Progress,
        check: Callable[[Sequence[Usage]], None] = lambda usage: None,
    ) -> DuelResult:
        """Take this duel's chunks from `answers`. A sequential duel may leave some.

        `check` gets each side's usage in the duel so far, and raises to end the duel.
        """
        plan, tally = duel.plan, self._tally_of(duel)
        check(self.tallies.usage_in(duel.key))
        while tally.deals < plan.deals and not plan.may_stop(tally):
            played = next(answers)
            self._refuse_changed_files(duel.sides, played.usage)
            check(self.tallies.usage_in(duel.key, plus=played.usage))
            tally += played.tally
            self.tallies.add(duel.key, duel.sides, tally, played.usage)
            progress(tally.deals / plan.deals)
        progress(1.0)

        agent, opponent = (agent_name(self.lineup.agents[side]) for side in duel.sides)
        result = plan.result(agent, opponent, tally)
        _warn_of_unfinished_games(result)
        return result

    def _tally_of(self, duel: Duel) -> Tally:
        return self.tallies.by_duel.get(duel.key) or Tally.empty(duel.plan.rules.players)

    def _chunks(self, duel: Duel) -> Iterator[Chunk]:
        """Those that are still to be played."""
        plan = duel.plan
        may_correlate = any(self.infos[side].correlates_games for side in duel.sides)
        matches = plan.matches if may_correlate else 1
        for deals in cut(self._tally_of(duel).deals, plan.deals, plan.until_decided):
            yield Chunk(duel.sides, plan, deals, matches, self.tallies.usage_in(duel.key))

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

    def map_jobs(work: Callable[..., Any], jobs: Iterable[Any]) -> Generator[Any, None, None]:
        if lineup.is_serial and work is play_chunk:
            return play_with_replicas(work, lineup, jobs, threads)
        usable = 1 if lineup.is_serial else threads
        return map_on_threads(functools.partial(work, lineup), jobs, usable)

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
            stacklevel=5,
        )
