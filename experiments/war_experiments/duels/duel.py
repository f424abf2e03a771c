"""`duel`: from names and arguments to agents and a plan, and then to a run."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from war_agents.loading import find_agent, make_agent, trained_on, trained_peek_rate
from war_agents.user_code.process_agent import ProcessAgent
from war_env import Agent, Rules, Strategy
from war_env.support.machine import worker_count
from war_experiments.defaults import DEFAULT_MARGIN
from war_experiments.duels.lineup import Lineup, load_seed
from war_experiments.duels.plan import Plan
from war_experiments.duels.results import DuelResult
from war_experiments.duels.run import StartRun, start_local_run
from war_experiments.output.progress import Progress, no_progress

AnyAgent: TypeAlias = Agent | Strategy | str | os.PathLike[str]


def duel(
    a: AnyAgent,
    b: AnyAgent = "random",
    rules: Rules | str = "choose",
    games: int | None = None,
    seed: int | None = None,
    margin: float = DEFAULT_MARGIN,
    workers: int | None = None,
    *,
    peek_rate: float | None = None,
    until_decided: bool = False,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> DuelResult:
    """Score one agent against copies of another. Each deal is played with it in every seat.

    The figures depend on the seed, but not on the workers, the cluster or any resuming.

    Args:
        a: The agent to score: an agent, a function of a `View`, or a name for `make_agent`.
        b: The agent in every other seat.
        rules: A `Rules`, or a preset's name.
        games: The games of each duel, rounded up to whole deals. None plays enough for equal
            agents to get `no_edge`.
        seed: Makes the run repeatable. None takes the checkpoint's, or draws a new one.
        margin: The largest edge that counts as none; 0.005 is half a point.
        workers: Cores to play on; None for all.
        peek_rate: The chance, at each war, that a peek shows the ranks. None is 1, or the rate
            that a model was trained at.
        until_decided: Stop a duel at its first verdict. `games` is then the most to play.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        checkpoint: A file that keeps the run's progress, and that it resumes from.
        progress: Called now and then with the share of the work that is done.
    """
    found = find_agent(a), find_agent(b)  # A wrong name is reported before any user's code runs.
    if peek_rate is None:
        peek_rate = _default_peek_rate(found)
    plan = Plan.make(rules, games, seed, margin, peek_rate, until_decided)
    plan, start = prepare_run(plan, seed, workers, scheduler, checkpoint)
    with _load((a, b), found, plan.seed) as agents, start(Lineup(agents)) as run:
        return run.play(run.duel((0, 1)), progress)


def prepare_run(
    plan: Plan,
    seed: int | None,
    workers: int | None,
    scheduler: str | None,
    checkpoint: str | os.PathLike[str] | None,
) -> tuple[Plan, StartRun]:
    """Check these arguments. With no `seed`, the returned plan has the checkpoint's seed."""
    workers = worker_count(workers)
    if scheduler is None and checkpoint is None:
        return plan, lambda lineup: start_local_run(plan, lineup, workers)
    from war_experiments.duels.long_runs.start import prepare_long_run

    return prepare_long_run(plan, seed, workers, scheduler, checkpoint)


def _default_peek_rate(agents: Sequence[Agent]) -> float:
    for agent in agents:
        if (rate := trained_peek_rate(trained_on(agent))) is not None:
            return rate
    return 1.0


@contextlib.contextmanager
def _load(given: Sequence[AnyAgent], found: Sequence[Agent], seed: int) -> Iterator[list[Agent]]:
    """Load the agents. A file that was given by name gets a seeded process, for this duel only."""
    with contextlib.ExitStack() as processes:
        agents = []
        for side, agent in enumerate(found):
            if isinstance(agent, ProcessAgent) and agent is not given[side]:
                agent = ProcessAgent(agent.program, seed=load_seed(seed, side), reloads=True)
                processes.callback(agent.close)
            agents.append(make_agent(agent))
        yield agents
