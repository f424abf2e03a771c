"""The commands that measure an edge: of every strategy, of the baselines, or of one agent."""

from typing import Annotated, Any

import typer

import war_experiments
from war_agents.loading import find_agent, trained_on
from war_env import Rules
from war_env.rules import describe_rules
from war_env.support.seeds import as_seed
from war_experiments.cli import options
from war_experiments.cli.options import RuleFlags
from war_experiments.cli.terminal import print_to_stderr, progress_bar, show
from war_experiments.defaults import DEFAULT_BOUND, DEFAULT_MARGIN
from war_experiments.output.json_object import json_text

AGENT_NAMES = (
    "random, slot0, slot1, ..., cycle, lucky, tie_rank, counter, peek, file.py, file.py:name, "
    "module:name or model.zip"
)


def no_edge(
    flags: RuleFlags,
    games: options.Games = None,
    seed: options.Seed = None,
    margin: options.Margin = DEFAULT_MARGIN,
    workers: options.Workers = None,
    until_decided: options.UntilDecided = False,
    scheduler: options.Scheduler = None,
    checkpoint: options.CheckpointFile = None,
    json: options.Json = False,
) -> None:
    """Bound every strategy's edge, and test the honest baselines against random."""
    from war_experiments.cli.tables import no_edge_lines

    with progress_bar("Playing") as progress:
        found = war_experiments.no_edge(
            flags.rules(),
            games,
            seed,
            margin,
            workers,
            until_decided=until_decided,
            scheduler=scheduler,
            checkpoint=checkpoint,
            progress=progress,
        )
    if json:
        withheld = {"verdict": "withheld"} if found.broken else {}
        tables = {
            name: [
                {"agent": row.agent, "rules": row.rules, "seed": row.seed, **row.figures()}
                | withheld
                for row in getattr(found, name)
            ]
            for name in ("rows", "controls", "replays")
        }
        proof = {**vars(found.proof), "holds": found.proof.holds}
        extra = {"margin": found.margin, "broken": found.broken, "conclusion": found.conclusion()}
        print(json_text(found.rules, found.seed, proof=proof, **tables, **extra))
    else:
        show(no_edge_lines(found))
    raise typer.Exit(int(found.broken))


def prove(
    flags: RuleFlags,
    margin: Annotated[
        float, typer.Option(help="The bound to reach; 0.0001 is a hundredth of a point.")
    ] = DEFAULT_BOUND,
    observation_level: Annotated[
        str,
        typer.Option(metavar="LEVEL", help="The most that strategies see: table, memory or peek."),
    ] = "memory",
    peek_rate: options.PeekRate = 1.0,
    seed: options.Seed = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Bound the edge of every strategy at once. The exit status is 1 if a war fails the check."""
    from war_experiments.cli.tables import proof_lines

    rules, seed = flags.rules(), as_seed(seed)
    asked: dict[str, Any] = {
        "margin": margin,
        "observation_level": observation_level,
        "peek_rate": peek_rate,
    }
    with progress_bar("Checking") as progress:
        proof = war_experiments.prove(rules, seed=seed, **asked, workers=workers, progress=progress)
    if json:
        print(json_text(rules, seed, **vars(proof), holds=proof.holds, **asked))
    else:
        rate = f" at peek_rate={peek_rate:g}" if peek_rate != 1 else ""
        heading = (
            f"Under {describe_rules(rules)}, observing {observation_level}{rate}, seed {seed}."
        )
        show([heading, "", *proof_lines(proof)])
    raise typer.Exit(int(not proof.holds))


def duel(
    flags: RuleFlags,
    a: Annotated[str, typer.Argument(help=f"The agent to score: {AGENT_NAMES}.")],
    b: Annotated[str, typer.Argument(help="The agent in every other seat.")] = "random",
    games: options.Games = None,
    seed: options.Seed = None,
    margin: options.Margin = DEFAULT_MARGIN,
    workers: options.Workers = None,
    until_decided: options.UntilDecided = False,
    peek_rate: Annotated[
        float | None, typer.Option(help=options.PEEK_RATE, show_default="1, or a model's own")
    ] = None,
    scheduler: options.Scheduler = None,
    checkpoint: options.CheckpointFile = None,
    json: options.Json = False,
) -> None:
    """Score one agent against copies of another."""
    from war_experiments.cli.tables import duel_lines

    with progress_bar("Playing") as progress:
        result = war_experiments.duel(
            a,
            b,
            _rules_for(flags, [a, b]),
            games,
            seed,
            margin,
            workers,
            until_decided=until_decided,
            peek_rate=peek_rate,
            scheduler=scheduler,
            checkpoint=checkpoint,
            progress=progress,
        )
    if not json:
        return show(duel_lines(result))
    keys = ("agent", "opponent", "margin", "games_to_settle", "peek_rate")
    extra = {key: getattr(result, key) for key in keys}
    print(
        json_text(result.rules, result.seed, **result.figures(), **extra, caveats=result.caveats())
    )


def _rules_for(flags: RuleFlags, names: list[str]) -> Rules:
    """The rules from the flags; with no flags, the rules that the first model was trained under."""
    if flags.given:
        return flags.rules()
    for name in names:
        if (trained := trained_on(find_agent(name))) and trained.rules != Rules():
            print_to_stderr(f"playing under {describe_rules(trained.rules)}, as {name} was trained")
            return trained.rules
    return flags.rules()
