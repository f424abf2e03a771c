"""One agent against copies of another."""

import contextlib
import dataclasses
import math
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from war_agents import make_agent
from war_env import Agent, Rules, Strategy
from war_env._support.checks import fraction, whole_number
from war_env._support.seeds import as_seed
from war_env._support.threads import Heartbeat
from war_env.agent import agent_name
from war_env.rules import as_rules
from war_experiments.results import DuelResult
from war_experiments.running.checkpoints import Checkpoint
from war_experiments.running.chunks import Chunk, cut, play_chunk
from war_experiments.running.defaults import DEFAULT_MARGIN
from war_experiments.running.progress import Progress, no_progress
from war_experiments.running.workforce import Workforce, hire
from war_experiments.stats.intervals import Tally, fixed_interval, sequential_interval
from war_experiments.stats.verdicts import ALPHA, check_margin, enough_deals

AnyAgent: TypeAlias = Agent | Strategy | str | os.PathLike[str]

_MOST_GAMES = 10**14
# A sequential run has a verdict once its interval is narrower than the margin, well before this
# many times the default number of deals.
_SEQUENTIAL_ROOM = 10


def duel(
    a: AnyAgent,
    b: AnyAgent = "random",
    rules: Rules | str = "choose",
    games: int | None = None,
    seed: int | None = None,
    margin: float = DEFAULT_MARGIN,
    workers: int | None = None,
    *,
    peek_rate: float = 1.0,
    until_decided: bool = False,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> DuelResult:
    """Score `a` against copies of `b`. Each is an agent, a function of a `View`, or a name.

    Each deal is played once with `a` in every seat. Without `games`, enough are played for equal
    agents to get `no_edge`. With `until_decided`, `games` is the most to play. The figures depend
    on the seed, but not on `workers`, the `scheduler` or any resuming from a `checkpoint`.
    """
    saved = Checkpoint(checkpoint)
    plan = Plan.make(
        rules, games, saved.seed if seed is None else seed, margin, peek_rate, until_decided
    )
    agents = make_agent(a), make_agent(b)
    with plan.running(agents, "duel", saved, workers, scheduler) as run:
        return run.play(0, 1, progress)


@dataclass(frozen=True)
class Plan:
    """The settings of some duels, whose intervals all hold together with 95% confidence."""

    rules: Rules
    deals: int
    seed: int
    margin: float
    peek_rate: float
    until_decided: bool
    comparisons: int

    @classmethod
    def make(
        cls,
        rules: Rules | str,
        games: int | None,
        seed: int | None,
        margin: float,
        peek_rate: float = 1.0,
        until_decided: bool = False,
        comparisons: int = 1,
    ) -> "Plan":
        """Check a caller's arguments, and fill in the defaults."""
        rules, margin = as_rules(rules), check_margin(margin)
        if games is None:
            deals = enough_deals(rules.players, margin, comparisons)
            deals *= _SEQUENTIAL_ROOM if until_decided else 1
        else:
            deals = math.ceil(whole_number("games", games, 1, _MOST_GAMES) / rules.players)
        rate = fraction("peek_rate", peek_rate)
        return cls(rules, deals, as_seed(seed), margin, rate, bool(until_decided), comparisons)

    @contextlib.contextmanager
    def running(
        self,
        agents: Sequence[Agent],
        kind: str,
        checkpoint: Checkpoint,
        workers: int | None,
        scheduler: str | None = None,
    ) -> Iterator["Run"]:
        """Get workers for duels among `agents`, and save the checkpoint however the run ends."""
        checkpoint.claim(
            kind,
            agents,
            {
                **dataclasses.asdict(self.rules),
                "seed": self.seed,
                "margin": self.margin,
                "peek_rate": self.peek_rate,
                "until_decided": self.until_decided,
                "games": self.deals * self.rules.players,
            },
        )
        with hire(workers, scheduler) as workforce:
            try:
                yield Run(self, agents, workforce, checkpoint)
            finally:
                checkpoint.save()

    def play(
        self,
        a: AnyAgent,
        b: AnyAgent,
        workers: int | None,
        progress: Progress = no_progress,
        scheduler: str | None = None,
    ) -> DuelResult:
        """One duel by this plan, without a checkpoint."""
        agents = make_agent(a), make_agent(b)
        with self.running(agents, "duel", Checkpoint(None), workers, scheduler) as run:
            return run.play(0, 1, progress)

    def result(self, agent: str, opponent: str, tally: Tally) -> DuelResult:
        interval = sequential_interval if self.until_decided else fixed_interval
        low, high = interval(tally, ALPHA / self.comparisons)
        return DuelResult(
            agent=agent,
            opponent=opponent,
            score=tally.mean,
            low=low,
            high=high,
            games=tally.deals * self.rules.players,
            unfinished=tally.unfinished,
            rules=self.rules,
            margin=self.margin,
            seed=self.seed,
            comparisons=self.comparisons,
        )


@dataclass(frozen=True)
class Run:
    """A plan with workers to carry it out."""

    plan: Plan
    agents: Sequence[Agent]
    workforce: Workforce
    checkpoint: Checkpoint

    def play(
        self,
        first: int,
        second: int,
        progress: Progress = no_progress,
        work: Callable[[Chunk, Heartbeat], Tally] = play_chunk,
    ) -> DuelResult:
        """Play, or finish, the duel of two of the agents."""
        plan, key = self.plan, f"{first}-{second}"
        agent, opponent = self.agents[first], self.agents[second]
        names = agent_name(agent), agent_name(opponent)

        def decided(tally: Tally) -> bool:
            if not (plan.until_decided and tally.deals):
                return False
            return plan.result(*names, tally).verdict != "undecided"

        tally = self.checkpoint.tally(key, plan.rules.players)
        chunks = (
            Chunk(agent, opponent, plan.rules, plan.seed, plan.peek_rate, deals)
            for deals in cut(tally.deals, plan.deals, plan.until_decided)
        )
        with contextlib.closing(self.workforce.map(work, chunks)) as answers:
            while not decided(tally) and (answer := next(answers, None)) is not None:
                tally += answer
                self.checkpoint.update(key, tally)
                progress(tally.deals / plan.deals)
        progress(1.0)

        result = plan.result(*names, tally)
        if result.unfinished > 0.01 * result.games:
            warnings.warn(
                f"{names[0]} against {names[1]}: {result.unfinished / result.games:.1%} of the "
                f"games were unfinished after {plan.rules.max_battles:,} battles. They score as "
                "draws, which can hide an edge",
                stacklevel=3,
            )
        return result
