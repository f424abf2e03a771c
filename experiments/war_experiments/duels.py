"""One agent against copies of another."""

import os
from typing import TypeAlias

from war_agents import make_agent
from war_agents.loading import find_agent
from war_env import Agent, Rules, Strategy
from war_experiments.results import DuelResult
from war_experiments.running.checkpoints import Checkpoint
from war_experiments.running.defaults import DEFAULT_MARGIN
from war_experiments.running.plan import Plan
from war_experiments.running.progress import Progress, no_progress
from war_experiments.running.runs import peek_rate_of, running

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
    # Files are found before any of them runs, since one may change the working folder.
    saved, found = Checkpoint(checkpoint), (find_agent(a), find_agent(b))
    agents = list(map(make_agent, found))
    if peek_rate is None:
        peek_rate = next((own for own in map(peek_rate_of, agents) if own is not None), 1.0)
    seed = saved.seed if seed is None else seed
    plan = Plan.make(rules, games, seed, margin, peek_rate, until_decided)
    with running(plan, agents, workers, scheduler, saved) as run:
        return run.play((0, 1), progress)
