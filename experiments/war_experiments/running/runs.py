"""A plan being carried out: chunks go to workers, and their tallies add up to a result."""

import contextlib
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from war_agents.baselines import BASELINES
from war_agents.loading import trained_on
from war_env import Agent
from war_env.agent import agent_name
from war_env.support.machine import worker_count
from war_experiments.results import DuelResult
from war_experiments.running.chunks import Chunk, compile_now, cut, play_chunk
from war_experiments.running.examination import Examination, Examined, examine
from war_experiments.running.lineup import Lineup
from war_experiments.running.plan import Plan
from war_experiments.running.progress import Progress, no_progress
from war_experiments.running.workers import Threads, Workers
from war_experiments.stats.tally import Tally


class Tallies:
    """The tally so far of each duel of a run. A checkpoint is one that keeps them in a file."""

    def __init__(self) -> None:
        self.by_duel: dict[str, Tally] = {}

    def update(self, duel: str, tally: Tally) -> None:
        self.by_duel[duel] = tally


@dataclass(frozen=True)
class Run:
    plan: Plan
    lineup: Lineup
    workers: Workers
    examined: Sequence[Examined]
    tallies: Tallies = field(default_factory=Tallies)
    passed_over: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each agent, the cells that were passed over in any process that has played it."""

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
        split = not plan.as_format_1 and any(self.examined[side].may_tie_games for side in sides)
        chunks = (
            Chunk(sides, plan.rules, plan.seed, plan.peek_rate, deals, split)
            for deals in cut(tally.deals, plan.deals, plan.until_decided)
        )
        with contextlib.closing(self.workers.map(play_chunk, chunks)) as answers:
            while not plan.may_stop(tally) and (played := next(answers, None)) is not None:
                tally += played.tally
                self.tallies.update(key, tally)
                for side, cells in zip(sides, played.passed_over, strict=True):
                    self.passed_over[side].update(cells)
                progress(tally.deals / plan.deals)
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


class Runner:
    """Starts runs on this machine's threads. `long_runs` has one with checkpoints and clusters."""

    def __init__(self, workers: int | None) -> None:
        self.workers = worker_count(workers)
        self.saved_seed: int | None = None
        """The seed of the run that is to be resumed."""

    @contextlib.contextmanager
    def start(self, command: str, plan: Plan, lineup: Lineup) -> Iterator[Run]:
        """Examine the agents, and get workers for duels among them."""
        for agent in lineup.agents:
            _warn_of_another_peek_rate(agent, plan.peek_rate)
        compile_now()
        with contextlib.closing(lineup):
            threads = Threads(lineup, self.workers)
            jobs = [Examination((index,), plan.rules) for index in range(len(lineup.agents))]
            yield Run(plan, lineup, threads, list(threads.map(examine, jobs)))


def against_random(
    name: str, plan: Plan, workers: int | None, progress: Progress = no_progress
) -> DuelResult:
    """One baseline's duel, here and without a checkpoint."""
    lineup = Lineup([BASELINES[name], BASELINES["random"]])
    with Runner(workers).start("duel", plan, lineup) as run:
        return run.play((0, 1), progress)


def peek_rate_of(agent: Agent) -> float | None:
    """The rate that a model which peeks was trained at."""
    settings = trained_on(agent)
    return settings.peek_rate if settings and settings.observation_level == "peek" else None


def _warn_of_another_peek_rate(agent: Agent, rate: float) -> None:
    if (trained_at := peek_rate_of(agent)) not in (None, rate):
        warnings.warn(
            f"{agent_name(agent)} is playing at peek_rate={rate:g}, but it was trained at "
            f"{trained_at:g}; --peek-rate {trained_at:g} would match it",
            stacklevel=1,
        )
