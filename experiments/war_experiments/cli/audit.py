"""The command that audits a user's training command, or their pipeline."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.text import Text

import war_experiments
from war_env import Rules
from war_env.support.checks import InputError
from war_env.support.files import check_writable
from war_experiments.cli import options
from war_experiments.cli.terminal import (
    new_console,
    progress_bar,
    save_then_print,
    show,
)
from war_experiments.output.json_object import json_text

if TYPE_CHECKING:
    from war_experiments import Audit

_STATUSES = {"sound": 0, "faulty": 1, "could not run": 2, "inconclusive": 3}


def audit(
    pipeline: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE | -- COMMAND",
            help="A training command, such as python train.py. Or a Python file that defines "
            "train, and any of evaluate, value and GAMMA.",
        ),
    ],
    sensitivity: Annotated[
        bool,
        typer.Option("--sensitivity", help="Also find the smallest edge that a FILE learns."),
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the audit as an HTML page.")
    ] = None,
    seed: options.Seed = None,
    workers: Annotated[
        int | None, typer.Option(help="Trainings to run side by side.", show_default="all cores")
    ] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="CHECK", help="Waive a check that fails by design. May be repeated."),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(help="Steps that one training in decoys may take.", show_default="200000"),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(help="Seconds that one training may take.", show_default="900 for a command"),
    ] = None,
    in_place: Annotated[
        bool,
        typer.Option(
            "--in-place",
            help="Train in this folder, and not in copies. Your files may be replaced.",
        ),
    ] = False,
    json: options.Json = False,
) -> None:
    """Find bugs in your own training code: war audit -- python train.py"""
    is_command = len(pipeline) > 1 or not _is_pipeline_file(pipeline[0])
    if is_command and sensitivity:
        raise InputError(
            "--sensitivity needs the trained policy, so it takes a file, not a command"
        )
    if out:
        check_writable(out)
        if out.exists() and any(out.resolve() == Path(word).resolve() for word in pipeline):
            raise InputError(f"--out {out} would replace the pipeline")
    keywords: dict[str, Any] = {"seed": seed, "workers": workers, "in_place": in_place}
    given = {"skip": skip, "steps": steps, "timeout": timeout}
    keywords |= {name: value for name, value in given.items() if value is not None}
    try:
        with progress_bar("Training in decoys") as progress:
            if is_command:
                command = pipeline if len(pipeline) > 1 else pipeline[0]
                result = war_experiments.audit_command(command, **keywords, progress=progress)
            else:
                result = war_experiments.audit(
                    pipeline[0], sensitivity=sensitivity, **keywords, progress=progress
                )
    except (KeyboardInterrupt, InputError) as stop:
        result = getattr(stop, "audit", None)  # type: ignore[assignment]
        if not result or result.verdict != "could not run":
            if result:
                _report(result, out, json)
            raise
    _report(result, out, json)
    raise typer.Exit(_STATUSES[result.verdict])


def _is_pipeline_file(word: str) -> bool:
    """One word may also be a whole command in quotes, or a program such as ./train.sh."""
    if os.path.isfile(word):
        return word.endswith(".py") or shutil.which(word) is None
    return word.endswith(".py") and " " not in word


def _report(result: "Audit", out: Path | None, json: bool) -> None:
    with save_then_print((lambda: result.save(out)) if out else None):
        if json:
            outcome = {"verdict": result.verdict, "passed": result.passed}
            found = {**outcome, "conclusion": result.conclusion(), **vars(result)}
            print(json_text(Rules(), **found, smallest_edge=result.smallest_edge))
        else:
            show(_lines(result))


def _lines(result: "Audit") -> Iterator[Text | str]:
    from war_experiments.audits.tables import finding_lines

    first, *others = result.explanation()
    yield f"{result.verdict.capitalize()}. {first}"
    for paragraph in others:
        yield from ("", paragraph)
    yield ""
    width = min(new_console().width, 100)
    conclusion = result.conclusion()
    yield from finding_lines(result.checks, result.ladder, conclusion, result.output, width)
    if result.checks:
        yield from ("", f"Audit of {result.pipeline}: {result.scope()}, seed {result.seed}.")
