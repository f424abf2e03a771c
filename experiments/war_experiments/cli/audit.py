"""The command that audits a user's pipeline."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

import war_experiments
from war_env import Rules
from war_env._support.checks import InputError
from war_env._support.files import check_writable
from war_experiments.cli import options
from war_experiments.cli.terminal import new_console, show, working, written_first
from war_experiments.output.json_object import json_text

if TYPE_CHECKING:
    from war_experiments.audits import Audit

_COLOURS = {"pass": "green", "fail": "bold red", "skipped": "yellow"}


def audit(
    pipeline: Annotated[
        Path,
        typer.Argument(help="A Python file with train, and any of evaluate, value and GAMMA."),
    ],
    sensitivity: Annotated[
        bool, typer.Option("--sensitivity", help="Also find the smallest edge that it learns.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the audit as an HTML page.")
    ] = None,
    seed: options.Seed = None,
    workers: Annotated[
        int | None, typer.Option(help="Trainings to run side by side.", show_default="all cores")
    ] = None,
    json: options.Json = False,
) -> None:
    """Check your own training and evaluation code against known true values."""
    if out:
        check_writable(out)
        if out.resolve() == pipeline.resolve():
            raise InputError(f"--out {out} would replace the pipeline")
    with working("Auditing") as progress:
        done = war_experiments.audit(
            pipeline, seed=seed, workers=workers, sensitivity=sensitivity, progress=progress
        )
    with written_first((lambda: done.save(out)) if out else None):
        if json:
            found = {"passed": done.passed, "conclusion": done.conclusion(), **vars(done)}
            print(json_text(Rules(), **found, smallest_edge=done.smallest_edge))
        else:
            show(_lines(done))
    if not done.passed:
        raise typer.Exit(1)


def _lines(done: "Audit") -> Iterator[Text | str]:
    from war_experiments.auditing.sensitivity import describe_ladder

    yield from (f"Audit of {done.pipeline}: {done.trainings} trainings, seed {done.seed}.", "")
    width = max(min(new_console().width, 100) - 26, 24)
    for check in done.checks:
        colour = _COLOURS[check.status]
        start = Text.assemble((f"{check.status:8}", colour), f"{check.name:18}")
        for sentence, style in ((check.finding, ""), (check.cause, colour)):
            for line in textwrap.wrap(sentence, width):
                yield Text.assemble(start, (line, style))
                start = Text(" " * len(start))
    if done.ladder:
        yield from ("", Text("peek_rate  planted  recovered   95% interval  found", "bold"))
        for rung in done.ladder:
            yield Text(
                f"{rung.peek_rate:9g}{100 * rung.planted:9.1f}{100 * rung.recovered:z11.1f}"
                f"{f'{100 * rung.low:z.1f} to {100 * rung.high:z.1f}':>15}"
                f"  {'yes' if rung.found else 'no'}"
            )
        yield from ("", describe_ladder(done.ladder))
    yield from ("", done.conclusion())
