"""One agent against copies of another."""

import contextlib
import os
from typing import TypeAlias

from war_agents.loading import find_agent, make_agent, trained_on
from war_agents.user_code.process_agent import ProcessAgent
from war_env import Agent, Rules, Strategy
from war_experiments.defaults import DEFAULT_MARGIN
from war_experiments.duels.lineup import Lineup, load_seed
from war_experiments.duels.plan import Plan
from war_experiments.duels.results import DuelResult
from war_experiments.duels.run import Runner, peek_rate_of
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
    runner = new_runner(workers, scheduler, checkpoint)
    found = find_agent(a), find_agent(b)  # A wrong name is told before anyone's code runs.
    if peek_rate is None:
        rates = [rate for agent in found if (rate := peek_rate_of(trained_on(agent))) is not None]
        peek_rate = rates[0] if rates else 1.0
    seed = runner.saved_seed if seed is None else seed
    plan = Plan.make(rules, games, seed, margin, peek_rate, until_decided)
    runner.check_settings("duel", plan)
    with contextlib.ExitStack() as processes:
        agents = []
        for side, (given, agent) in enumerate(zip((a, b), found, strict=True)):
            if isinstance(agent, ProcessAgent) and agent is not given:
                agent = ProcessAgent(agent.program, seed=load_seed(plan.seed, side), reloads=True)
                processes.callback(agent.close)
            agents.append(make_agent(agent))
        with runner.start("duel", plan, Lineup(agents)) as run:
            return run.play((0, 1), progress)


def new_runner(
    workers: int | None, scheduler: str | None, checkpoint: str | os.PathLike[str] | None
) -> Runner:
    """What runs the duels of a command that was given these three arguments."""
    if scheduler is None and checkpoint is None:
        return Runner(workers)
    from war_experiments.duels.long_runs.start import LongRunner

    return LongRunner(workers, scheduler, checkpoint)
