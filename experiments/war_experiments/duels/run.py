"""A plan being carried out: chunks go to workers, and their tallies add up to a result."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from war_agents.baselines import BASELINES
from war_env import AgentError
from war_env.agent import agent_name
from war_env.settings import Settings
from war_env.support.machine import worker_count
from war_experiments.duels.chunks import Chunk, compile_now, cut, play_chunk
from war_experiments.duels.examination import Examination, Examined, examine
from war_experiments.duels.lineup import Lineup, charged_to
from war_experiments.duels.plan import Plan
from war_experiments.duels.results import DuelResult
from war_experiments.duels.tallies import Tallies, Usage
from war_experiments.duels.workers import Threads, Workers
from war_experiments.output.progress import Progress, no_progress
from war_experiments.stats.tally import Tally


@dataclass(frozen=True)
class Run:
    plan: Plan
    lineup: Lineup
    workers: Workers
    examined: Sequence[Examined]
    tallies: Tallies = field(default_factory=Tallies)
    notes_files: bool = False

    def play(
        self,
        sides: tuple[int, int],
        progress: Progress = no_progress,
        row: Sequence[str] = (),
        again: bool = False,
    ) -> DuelResult:
        """Play, or finish, the duel of two of the agents; or play it `again`, on fresh deals.

        The names of a table's `row` give it luck of its own.
        """
        plan = self.plan.for_row(*row, *["again"] * again) if row else self.plan
        key = "-".join([*map(str, sides), *["again"] * again])
        tally = self.tallies.by_duel.get(key) or Tally.empty(plan.rules.players)
        chunks = self._chunks(plan, sides, key, tally.deals)
        self._check_time(sides, key)
        try:
            with contextlib.closing(self.workers.map(play_chunk, chunks)) as answers:
                while not plan.may_stop(tally) and (played := next(answers, None)) is not None:
                    self._check_files(sides, played.usage)
                    tally += played.tally
                    self.tallies.add(key, sides, tally, played.usage)
                    self._check_time(sides, key)
                    progress(tally.deals / plan.deals)
        finally:
            self.lineup.end_duel()
        progress(1.0)

        agent, opponent = (agent_name(self.lineup.agents[side]) for side in sides)
        result = plan.result(agent, opponent, tally)
        if result.unfinished > 0.01 * result.games:
            warnings.warn(
                f"{agent} against {opponent}: {result.unfinished / result.games:.1%} of the "
                f"games were unfinished after {plan.rules.max_battles:,} battles. They score as "
                "draws, which can hide an edge",
                stacklevel=3,
            )
        return result

    def _chunks(self, plan: Plan, sides: tuple[int, int], key: str, first: int) -> Iterator[Chunk]:
        examined = [self.examined[side] for side in sides]
        split = not plan.as_format_1 and any(agent.may_tie_games for agent in examined)
        levels = [agent.observation_level for agent in examined]
        for deals in cut(first, plan.deals, plan.until_decided):
            left = [self.lineup.limits.time_limit - taken for taken in self.tallies.seconds[key]]
            common = sides, plan.rules, plan.seed, plan.peek_rate
            yield Chunk(*common, deals, split, levels, left, self.notes_files)

    def _check_time(self, sides: Sequence[int], key: str) -> None:
        """Each process knows only its own share of the time, so the sum is checked here."""
        for side, seconds in enumerate(self.tallies.seconds[key]):
            if seconds > self.lineup.limits.time_limit:
                self._fail(sides, side, self.lineup.limits.too_slow)

    def _check_files(self, sides: Sequence[int], usage: Sequence[Usage]) -> None:
        for side, used in enumerate(usage):
            if name := self.tallies.changed_file(sides[side], used.files):
                self._fail(sides, side, f"has no one score, since {name} changed while it played")

    def _fail(self, sides: Sequence[int], side: int, cause: str) -> NoReturn:
        with charged_to(side):
            raise AgentError(f"agent {agent_name(self.lineup.agents[sides[side]])} {cause}")


class Runner:
    """Starts runs on this machine's threads. `long_runs` has one with checkpoints and clusters."""

    def __init__(self, workers: int | None) -> None:
        self.workers = worker_count(workers)
        self.saved_seed: int | None = None
        """The seed of the run that is to be resumed."""

    def check_settings(self, command: str, plan: Plan) -> None:
        """Refuse a checkpoint of another run, before any user's code runs."""

    @contextlib.contextmanager
    def start(self, command: str, plan: Plan, lineup: Lineup) -> Iterator[Run]:
        """Examine the agents, and get workers for duels among them."""
        compile_now()
        with contextlib.closing(lineup):
            threads = Threads(lineup, lineup.usable_workers(self.workers))
            sides = range(len(lineup.agents))
            jobs = [Examination((side,), plan.rules, plan.seed) for side in sides]
            examined = list(threads.map(examine, jobs))
            for agent, found in zip(lineup.agents, examined, strict=True):
                _warn_of_another_peek_rate(agent_name(agent), found.trained_on, plan.peek_rate)
            yield Run(plan, lineup, threads, examined)


def against_random(
    name: str, plan: Plan, workers: int | None, progress: Progress = no_progress
) -> DuelResult:
    """One baseline's duel, here and without a checkpoint."""
    lineup = Lineup([BASELINES[name], BASELINES["random"]])
    with Runner(workers).start("duel", plan, lineup) as run:
        return run.play((0, 1), progress)


def peek_rate_of(trained_on: Settings | None) -> float | None:
    """The rate that a model which peeks was trained at."""
    return trained_on.peek_rate if trained_on and trained_on.observation_level == "peek" else None


def _warn_of_another_peek_rate(name: str, trained_on: Settings | None, rate: float) -> None:
    if (trained_at := peek_rate_of(trained_on)) not in (None, rate):
        warnings.warn(
            f"{name} is playing at peek_rate={rate:g}, but it was trained at "
            f"{trained_at:g}; --peek-rate {trained_at:g} would match it",
            stacklevel=1,
        )
