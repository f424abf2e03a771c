"""A plan being carried out, with its agents, workers and checkpoint."""

import contextlib
import dataclasses
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from war_agents import make_agent
from war_agents.loading import trained_on
from war_env import Agent
from war_env.agent import agent_name
from war_experiments.results import DuelResult
from war_experiments.running.checkpoints import Checkpoint
from war_experiments.running.chunks import Chunk, cut, play_chunk
from war_experiments.running.marks import Entrant, Examined
from war_experiments.running.plan import Plan
from war_experiments.running.progress import Progress, no_progress
from war_experiments.running.workforce import Work, Workforce, hire


@dataclass(frozen=True)
class Run:
    plan: Plan
    agents: Sequence[Agent]
    workforce: Workforce
    checkpoint: Checkpoint
    examined: Sequence[Examined]

    def play(
        self,
        sides: tuple[int, int],
        progress: Progress = no_progress,
        row: Sequence[str] = (),
        work: Work = play_chunk,
        again: bool = False,
    ) -> DuelResult:
        """Play, or finish, the duel of two of the agents; or play it `again`, on fresh deals.

        The names of a table's `row` give it luck of its own.
        """
        plan = self.plan.for_row(*row, *["again"] * again) if row else self.plan
        key = "-".join([*map(str, sides), *["again"] * again])
        tally = self.checkpoint.tally(key, plan.rules.players)
        split = not plan.as_format_1 and any(self.examined[side].may_tie_games for side in sides)
        chunks = (
            Chunk(sides, plan.rules, plan.seed, plan.peek_rate, deals, split)
            for deals in cut(tally.deals, plan.deals, plan.until_decided)
        )
        with contextlib.closing(self.workforce.map(work, chunks)) as answers:
            while not plan.may_stop(tally) and (answer := next(answers, None)) is not None:
                tally += answer
                self.checkpoint.update(key, tally)
                progress(tally.deals / plan.deals)
        progress(1.0)

        agent, opponent = (agent_name(self.agents[side]) for side in sides)
        result = plan.result(agent, opponent, tally)
        if result.unfinished > 0.01 * result.games:
            warnings.warn(
                f"{agent} against {opponent}: {result.unfinished / result.games:.1%} of the "
                f"games were unfinished after {plan.rules.max_battles:,} battles. They score as "
                "draws, which can hide an edge",
                stacklevel=3,
            )
        return result


@contextlib.contextmanager
def running(
    plan: Plan,
    agents: Sequence[Agent],
    workers: int | None,
    scheduler: str | None = None,
    checkpoint: Checkpoint | None = None,
    kind: str = "duel",
    examine: Callable[[bool], Sequence[Examined]] | None = None,
) -> Iterator[Run]:
    """Get workers for duels among `agents`, and save the checkpoint however the run ends.

    `examine` is for agents that must not run in this process. It is told whether marks are
    wanted.
    """
    saved = checkpoint or Checkpoint(None)
    for agent in agents:
        _warn_of_another_peek_rate(agent, plan.peek_rate)
    saved.claim(kind, agents, plan.settings())
    with contextlib.closing(saved):
        wanted = saved.path is not None or scheduler is not None
        examined = (
            examine(wanted) if examine else [Examined.of(a, plan.rules, wanted) for a in agents]
        )
        marks = [own.mark for own in examined]
        saved.hold_to_marks(agents, marks)
        plan = dataclasses.replace(plan, as_format_1=saved.begun_in == 1)
        entrants = [
            Entrant(a, mark if scheduler else None) for a, mark in zip(agents, marks, strict=True)
        ]
        with hire(entrants, workers, scheduler) as workforce:
            yield Run(plan, agents, workforce, saved, examined)


def against_random(
    name: str, plan: Plan, workers: int | None, progress: Progress = no_progress
) -> DuelResult:
    """One baseline's duel, here and without a checkpoint."""
    with running(plan, (make_agent(name), make_agent("random")), workers) as run:
        return run.play((0, 1), progress)


def peek_rate_of(agent: Agent) -> float | None:
    """The rate that a model which peeks was trained at."""
    settings = trained_on(agent)
    return settings.peek_rate if settings and settings.observation_level == "peek" else None


def _warn_of_another_peek_rate(agent: Agent, rate: float) -> None:
    if (own := peek_rate_of(agent)) not in (None, rate):
        warnings.warn(
            f"{agent_name(agent)} is playing at peek_rate={rate:g}, but it was trained at "
            f"{own:g}; --peek-rate {own:g} would match it",
            stacklevel=1,
        )
