"""The headline experiment: the bound on all strategies, and each honest baseline's duel."""

import os

from war_agents import honest_baselines, make_agent
from war_env import Rules
from war_env.rules import as_rules
from war_experiments.defaults import DEFAULT_MARGIN
from war_experiments.duels.duel import prepare_run
from war_experiments.duels.lineup import Lineup
from war_experiments.duels.plan import Plan
from war_experiments.duels.results import DuelResult
from war_experiments.duels.run import start_local_run
from war_experiments.evidence.conclusion import NoEdge
from war_experiments.evidence.proof import prove
from war_experiments.output.progress import Progress, no_progress, part_of

_CONTROL_GAMES = 10_000


def no_edge(
    rules: Rules | str = "choose",
    games: int | None = None,
    seed: int | None = None,
    margin: float = DEFAULT_MARGIN,
    workers: int | None = None,
    *,
    until_decided: bool = False,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> NoEdge:
    """Bound the edge of every strategy, and play each honest baseline against `random`.

    Two positive controls, which should win, show that the duels can detect an edge.

    Args:
        rules: A `Rules`, or a preset's name.
        games: The games of each baseline. None plays enough for all to get `no_edge`.
        seed: Makes the run repeatable. None takes the checkpoint's, or draws a new one.
        margin: The largest edge that counts as none; 0.005 is half a point.
        workers: Cores to play on; None for all.
        until_decided: Stop each duel at its first verdict. `games` is then the most to play.
        scheduler: The address of a Dask scheduler, to play the baselines on its cluster.
        checkpoint: A file to save the baselines' progress to, and to resume from.
        progress: Called now and then with the share of the work that is done.
    """
    rules = as_rules(rules)
    names = honest_baselines(rules)
    plan = Plan.make(rules, games, seed, margin, 1.0, until_decided, len(names) + 2, "no-edge")
    plan, start = prepare_run(plan, seed, workers, scheduler, checkpoint)
    lineup = Lineup([make_agent(name) for name in names])
    with start(lineup) as run:

        def play(name: str, progress: Progress = no_progress, again: bool = False) -> DuelResult:
            sides = names.index(name), names.index("random")
            return run.play(run.duel(sides, [name], again=again), progress)

        steps = (part_of(progress, index, len(names) + 1) for index in range(len(names) + 1))
        proof = prove(rules, seed=plan.seed, workers=workers, progress=next(steps))
        rows = tuple(play(name, next(steps)) for name in names)
        replays = tuple(play(row.agent, again=True) for row in rows if proof.rules_out(row))

    def control(name: str, variant: Rules) -> DuelResult:
        short = Plan.make(variant, _CONTROL_GAMES, plan.seed, margin, comparisons=plan.comparisons)
        return against_random(name, short.for_row("control", name), workers)

    controls = (
        control("peek", rules if rules.has_choice else Rules(players=rules.players)),
        control("counter", Rules.preset("ordered", players=rules.players)),
    )
    return NoEdge(rules, plan.seed, plan.margin, rows, controls, proof, replays)


def against_random(
    name: str, plan: Plan, workers: int | None, progress: Progress = no_progress
) -> DuelResult:
    """One baseline's duel, on this machine and without a checkpoint."""
    with start_local_run(plan, Lineup([make_agent(name), make_agent("random")]), workers) as run:
        return run.play(run.duel((0, 1)), progress)
