"""The commands that explore the game itself."""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Column

import war_experiments
from war_env.rules import describe_rules
from war_env.support.checks import one_of, whole_number
from war_env.support.files import check_writable
from war_env.support.seeds import as_seed
from war_experiments.cli import options
from war_experiments.cli.hands_flag import rules_and_hands
from war_experiments.cli.options import RuleFlags
from war_experiments.cli.terminal import progress_bar, save_then_print, show
from war_experiments.output.columns import in_columns, number_column
from war_experiments.output.json_object import json_text

_STUDIES = ("edges", "calibration", "lucky-seed", "luck")


def simulate(
    flags: RuleFlags,
    games: Annotated[int, typer.Option(help="Games to play.")] = 1_000_000,
    hands: options.HandsFile = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Play many games with random choices, and print the totals."""
    from war_env.rendering.text import seat_names
    from war_experiments.evidence.totals import summarize
    from war_experiments.teaching.one_game.narration import hands_lines

    rules, given, _ = rules_and_hands(flags, hands)
    seed = as_seed(seed)
    with progress_bar("Playing") as progress:
        summary = summarize(rules, games, seed, workers, given, progress)
    if json:
        return print(json_text(rules, seed, **vars(summary), hands=given))
    names = seat_names(rules.players)
    counts = [
        *((f"{name} wins", wins) for name, wins in zip(names, summary.wins, strict=True)),
        ("drawn", summary.draws),
        ("unfinished", summary.unfinished),
    ]
    rows = ([name, f"{count:,}", f"{count / games:.2%}"] for name, count in counts)
    means = f"{summary.battles_mean:,.2f} battles and {summary.wars_mean:,.3f} wars"
    show([f"{games:,} games under {describe_rules(rules)}, seed {seed}."])
    if given:
        show(["The hands, top card first:", *hands_lines(given, rules, names)])
    show(["", *in_columns([Column(), number_column(), number_column()], rows)])
    show(["", f"The mean game has {means}."])


def solve(flags: RuleFlags, json: options.Json = False) -> None:
    """Compute the best and worst possible score on a small two-player deck."""
    rules = flags.rules()
    with progress_bar("Solving") as progress:
        solution = war_experiments.solve(rules, progress=progress)
    if json:
        return print(json_text(rules, None, **vars(solution)))
    scores = [["best", f"{solution.best:.10f}"], ["worst", f"{solution.worst:.10f}"]]
    show(
        [
            f"Under {describe_rules(rules)}, against random, for a player who knows where every "
            f"card lies but those just mixed ({solution.states:,} states):",
            "",
            *in_columns([Column(), Column()], scores),
        ]
    )


def study(
    flags: RuleFlags,
    name: Annotated[str, typer.Argument(help=f"{', '.join(_STUDIES)}.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the plots and data go.")] = Path(
        "studies"
    ),
    games: Annotated[
        int | None,
        typer.Option(
            help="The study's size: games for each cell, for each policy or in all; "
            "for calibration, the number of small duels.",
            show_default="the study's own",
        ),
    ] = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Answer one question with plots and data."""
    one_of("the study", name, _STUDIES)
    run = getattr(war_experiments, f"study_{name.replace('-', '_')}")
    check_writable(out / f"{name}.csv")
    size = () if games is None else (whole_number("games", games, 1),)
    with progress_bar("Playing") as progress:
        done = run(flags.rules(), *size, seed=seed, workers=workers, progress=progress)
    files: list[str] = []
    with save_then_print(lambda: files.extend(map(str, done.save(out)))):
        if json:
            content = {"study": name, "findings": done.findings, "data": done.data, "files": files}
            print(json_text(done.rules, done.seed, **content))
        else:
            heading = f"The study {name} under {describe_rules(done.rules)}, seed {done.seed}."
            show([heading, "", *done.findings])
            if files:
                show(["", f"Wrote {', '.join(files)}."])


def report(
    flags: RuleFlags,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where index.html goes.")] = Path(
        "report"
    ),
    quick: Annotated[bool, typer.Option("--quick", help="Fewer games: about a minute.")] = False,
    seed: options.Seed = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Write the proof, the baselines, the solver's table and the studies as one HTML page."""
    rules, seed = flags.rules(), as_seed(seed)
    with progress_bar("Playing") as progress:
        page = war_experiments.write_report(
            out, rules, seed, workers, quick=quick, progress=progress
        )
    if json:
        return print(json_text(rules, seed, file=str(page)))
    show([f"Wrote {page}."])
