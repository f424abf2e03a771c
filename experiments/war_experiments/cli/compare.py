"""The commands that compare agents."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import war_experiments
from war_agents.loading import StoredAgent, find_agent
from war_env import Rules
from war_env._support.files import check_writable
from war_env._support.seeds import as_seed
from war_env.rules import describe_rules
from war_experiments.cli import options
from war_experiments.cli.options import RuleFlags
from war_experiments.cli.terminal import complain, show, working, written_first
from war_experiments.output.json_object import json_text
from war_experiments.running.defaults import DEFAULT_BOUND, DEFAULT_MARGIN, DEFAULT_TIMEOUT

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

    with working("Playing") as progress:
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
    with working("Checking") as progress:
        proof = war_experiments.prove(
            rules, None, seed, **asked, workers=workers, progress=progress
        )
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

    with working("Playing") as progress:
        result = war_experiments.duel(
            a,
            b,
            rules_for(flags, [a, b]),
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


def tournament(
    flags: RuleFlags,
    agents: Annotated[
        list[str], typer.Argument(help=f"A folder or a zip of hand-ins, or {AGENT_NAMES}.")
    ],
    against: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Play this one, and not each other.")
    ] = None,
    max_observation: Annotated[
        str, typer.Option(metavar="LEVEL", help="Bar agents that see more: table, memory or peek.")
    ] = "peek",
    timeout: Annotated[
        float, typer.Option(help="Seconds for an agent to load, or to choose in up to 2,048 games.")
    ] = DEFAULT_TIMEOUT,
    time_limit: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="The most that one duel may take.",
            show_default="for hand-ins, 1 s for 2,000 games and at least 60",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a CSV, a plot, a leaderboard page and notes."),
    ] = None,
    games: options.Games = None,
    seed: options.Seed = None,
    margin: options.Margin = DEFAULT_MARGIN,
    workers: options.Workers = None,
    until_decided: options.UntilDecided = False,
    peek_rate: options.PeekRate = 1.0,
    scheduler: options.Scheduler = None,
    checkpoint: options.CheckpointFile = None,
    json: options.Json = False,
) -> None:
    """Play a round robin, or rank a class against one opponent. Agent files run as code."""
    from war_experiments.cli.tables import tournament_lines
    from war_experiments.output.tournament_files import FILES, write_files
    from war_experiments.tournaments import TournamentInterrupted

    for name in (*FILES, "notes/_") if out else ():
        check_writable(Path(out or "", name))
    level: Any = max_observation
    stopped = None
    try:
        with working("Playing") as progress:
            played = war_experiments.tournament(
                agents,
                against,
                flags.rules(),
                games,
                seed,
                margin,
                workers,
                max_observation=level,
                timeout=timeout,
                time_limit=time_limit,
                until_decided=until_decided,
                peek_rate=peek_rate,
                scheduler=scheduler,
                checkpoint=checkpoint,
                progress=progress,
                playing=progress.describe,
            )
    except TournamentInterrupted as interrupt:
        played, stopped = interrupt.finished, interrupt

    def write(folder: Path) -> None:
        write_files(played, folder)
        complain(f"wrote {', '.join(FILES)} and a note for each agent in {folder}")

    with written_first(partial(write, out) if out else None):
        if json:
            extra = {key: getattr(played, key) for key in ("margin", "peek_rate", "standings")}
            print(json_text(played.rules, played.seed, rows=played.rows(), **extra))
        else:
            show(tournament_lines(played))
    if stopped:
        raise stopped


def rules_for(flags: RuleFlags, names: list[str]) -> Rules:
    """The rules that were typed; if none were, those that the first model was trained under."""
    for agent in map(find_agent, [] if flags.given else names):
        if isinstance(agent, StoredAgent) and (rules := agent.trained_under()) and rules != Rules():
            complain(f"playing under {describe_rules(rules)}, as {agent.name} was trained")
            return rules
    return flags.rules()
