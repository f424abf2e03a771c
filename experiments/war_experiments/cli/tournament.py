"""The commands that rank many agents, and that check a student's hand-in."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import war_experiments
from war_env.support.checks import InputError
from war_env.support.files import check_writable
from war_experiments.cli import options
from war_experiments.cli.compare import AGENT_NAMES
from war_experiments.cli.options import RuleFlags
from war_experiments.cli.terminal import print_to_stderr, progress_bar, save_then_print, show
from war_experiments.defaults import DEFAULT_MARGIN, DEFAULT_MEMORY, DEFAULT_TIMEOUT
from war_experiments.output.json_object import json_text
from war_experiments.tournaments.hand_ins.platforms import LAYOUTS, Layout

MaxObservation = Annotated[
    str, typer.Option(metavar="LEVEL", help="Bar agents that see more: table, memory or peek.")
]
Timeout = Annotated[
    float, typer.Option(help="Seconds to load, to run a cell, or to choose in 2,048 games.")
]
MemoryLimit = Annotated[
    float, typer.Option(metavar="GB", help="The most memory that one agent's process may take.")
]


def tournament(
    flags: RuleFlags,
    agents: Annotated[
        list[str], typer.Argument(help=f"A folder or a zip of hand-ins, or {AGENT_NAMES}.")
    ],
    against: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="A common opponent, instead of a round robin."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List each student's files, and run no code.")
    ] = False,
    layout: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"How a download's files are named: {', '.join(LAYOUTS)}.",
            show_default="detected",
        ),
    ] = None,
    max_observation: MaxObservation = "peek",
    timeout: Timeout = DEFAULT_TIMEOUT,
    time_limit: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="An agent's total thinking time in one duel.",
            show_default="for hand-ins, 1 s for 2,000 games and at least 60",
        ),
    ] = None,
    memory_limit: MemoryLimit = DEFAULT_MEMORY,
    in_place: Annotated[
        bool,
        typer.Option(
            "--in-place",
            help="Run directly named files in this folder, not in copies of it.",
        ),
    ] = False,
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
    from war_experiments.cli.tournament_tables import tournament_lines
    from war_experiments.tournaments.files import FILES, write_files
    from war_experiments.tournaments.tournament import TournamentInterrupted

    given_layout: Any = layout
    if dry_run:
        return _dry_run(flags, agents, given_layout, json)
    if out:
        for name in (*FILES, "notes/_"):
            check_writable(out / name)
    level: Any = max_observation
    stopped = None
    try:
        with progress_bar("Playing") as progress:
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
                memory_limit=memory_limit,
                in_place=in_place,
                until_decided=until_decided,
                peek_rate=peek_rate,
                scheduler=scheduler,
                checkpoint=checkpoint,
                progress=progress,
                playing=progress.describe,
                layout=given_layout,
                reading=lambda download: print_to_stderr(download.summary()),
            )
    except TournamentInterrupted as interrupt:
        played, stopped = interrupt.finished, interrupt

    def write(folder: Path) -> None:
        write_files(played, folder)
        print_to_stderr(f"wrote {', '.join(FILES)} and a note for each agent in {folder}")

    with save_then_print(partial(write, out) if out else None):
        if json:
            keys = ("margin", "peek_rate", "standings", "downloads")
            extra = {key: getattr(played, key) for key in keys}
            print(json_text(played.rules, played.seed, rows=played.rows(), **extra))
        else:
            show(tournament_lines(played))
    if stopped:
        raise stopped


def check(
    flags: RuleFlags,
    files: Annotated[
        list[Path], typer.Argument(help="All that you will hand in: files, a folder or a zip.")
    ],
    against: Annotated[str, typer.Option(metavar="AGENT", help="The opponent.")] = "random",
    max_observation: MaxObservation = "peek",
    timeout: Timeout = DEFAULT_TIMEOUT,
    memory_limit: MemoryLimit = DEFAULT_MEMORY,
    games: Annotated[int, typer.Option(help="The games to play.")] = 20_000,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Try your hand-in as the marking will, and read its note. Your files run as code."""
    from war_experiments.tournaments.entries import OwnFiles
    from war_experiments.tournaments.notes import note_for

    level: Any = max_observation
    with progress_bar("Playing") as progress:
        played = war_experiments.tournament(
            [OwnFiles(tuple(files))],
            against,
            flags.rules(),
            games,
            seed,
            max_observation=level,
            timeout=timeout,
            memory_limit=memory_limit,
            progress=progress,
        )
    (standing,), (row,) = played.standings, played.rows()
    note = note_for(played, standing)
    print(json_text(played.rules, played.seed, **row, note=note) if json else note.rstrip())
    raise typer.Exit(int(standing.error is not None))


def _dry_run(flags: RuleFlags, agents: list[str], layout: Layout | None, json: bool) -> None:
    from war_experiments.cli.tournament_tables import download_lines
    from war_experiments.tournaments.entries import is_download

    downloads = [
        war_experiments.read_hand_ins(path, layout) for path in filter(is_download, agents)
    ]
    if not downloads:
        raise InputError(f"--dry-run needs a folder or a whole zip of hand-ins, not {agents[0]}")
    if json:
        return print(json_text(flags.rules(), None, downloads=downloads))
    for download in downloads:
        show(download_lines(download))
