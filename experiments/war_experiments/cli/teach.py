"""The command that runs a class."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from war_env import Rules
from war_env._support.files import check_writable, write_atomically
from war_env._support.seeds import as_seed
from war_experiments.cli import options
from war_experiments.cli.terminal import show
from war_experiments.output.json_object import json_text

if TYPE_CHECKING:
    from war_experiments.classroom.server import Opened


def run_class(
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the lesson as one HTML file, and open no room."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets phones in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port to listen on; 0 takes any free one.")] = 8000,
    file: Annotated[
        Path,
        typer.Option(
            "--file", metavar="FILE", help="Keep the class here, and resume it from here."
        ),
    ] = Path("class.sqlite"),
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Run the lesson in students' browsers: as a room that they join, or as one file."""
    if save:
        from war_experiments.output.pages import fill_page

        check_writable(save)
        write_atomically(save, fill_page("lesson/lesson.html", room=""))
        return print(json_text(Rules(), None, file=str(save))) if json else show([f"Wrote {save}."])

    def announce(room: "Opened") -> None:
        if json:
            print(json_text(Rules(), **vars(room), file=str(file)))
        else:
            show(_lines(room, file))
        sys.stdout.flush()

    from war_experiments.classroom.server import serve

    serve(file, host, port, as_seed(seed), announce)


def _lines(room: "Opened", file: Path) -> list[Text | str]:
    network = (
        "Only this computer can join. To let phones on the same network in, stop this and run: "
        "war class --host 0.0.0.0"
        if room.local_only
        else "Phones must be on the same network. If your firewall asks, let Python in."
    )
    if room.other_addresses:
        network += f" If they cannot connect, try --host {' or '.join(room.other_addresses)}."
    return [
        f"{'Resumed the' if room.resumed else 'A new'} class, kept in {file}. Ctrl-C stops it, and "
        "the same command resumes it. For another class, give another --file.",
        "",
        "Your link, for the projector. Open it before you share your screen:",
        Text(f"  {room.teacher}", "bold"),
        "",
        Text(f"Students go to {room.students} and type the code {room.code}."),
        network,
    ]
