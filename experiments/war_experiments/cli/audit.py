"""The command that audits a user's training command, or their pipeline."""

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
    print_to_stderr,
    progress_bar,
    save_then_print,
    show,
)
from war_experiments.output.json_object import json_text

if TYPE_CHECKING:
    from war_experiments import Audit

_COMMAND_STATUSES = {"sound": 0, "faulty": 1, "inconclusive": 3}


def audit(
    pipeline: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE | -- COMMAND",
            help="A training command with {env} or {module}, and perhaps {seed}. Or a Python file "
            "with train, and any of evaluate, value and GAMMA.",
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
    """Find bugs in your own training code: war audit -- python ppo.py --env-id {env}"""
    is_command = len(pipeline) > 1 or "{env}" in pipeline[0] or "{module}" in pipeline[0]
    if is_command and sensitivity:
        raise InputError(
            "--sensitivity needs the trained policy, so it takes a file, not a command"
        )
    if out:
        check_writable(out)
        if out.exists() and any(out.resolve() == Path(word).resolve() for word in pipeline):
            raise InputError(f"--out {out} would replace the pipeline")
    keywords: dict[str, Any] = {"seed": seed, "workers": workers, "in_place": in_place}
    if timeout is not None:
        keywords["timeout"] = timeout
    try:
        with progress_bar("Training in the audit's envs") as progress:
            if is_command:
                command = pipeline if len(pipeline) > 1 else pipeline[0]
                result = war_experiments.audit_command(command, **keywords, progress=progress)
            else:
                result = war_experiments.audit(
                    pipeline[0], sensitivity=sensitivity, **keywords, progress=progress
                )
    except (KeyboardInterrupt, InputError) as stop:
        if finished := getattr(stop, "audit", None):
            _report(finished, out, json)
        else:
            for line in "\n".join(getattr(stop, "__notes__", ())).splitlines():
                print_to_stderr(f"| {line}")
        raise
    _report(result, out, json)
    if is_command:
        raise typer.Exit(_COMMAND_STATUSES[result.verdict])
    raise typer.Exit(0 if result.passed else 1)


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

    conclusion = result.conclusion()
    yield from (conclusion, "")
    width = min(new_console().width, 100)
    yield from finding_lines(result.checks, result.ladder, conclusion, width)
    trainings = f"{result.trainings} trainings through {result.interface}"
    yield from ("", f"Audit of {result.pipeline}: {trainings}, seed {result.seed}.")
