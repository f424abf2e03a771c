"""The command that runs a class."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from war_env import Rules
from war_env.support.files import check_writable
from war_env.support.seeds import as_seed
from war_experiments.cli import options
from war_experiments.cli.terminal import show
from war_experiments.output.earlier_results import write_result
from war_experiments.output.json_object import json_text

if TYPE_CHECKING:
    from war_experiments.teaching.room.server import RoomInfo

_PORT, _FILE = 8000, Path("class.sqlite")


def run_class(
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the lesson as one HTML file, and open no room."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets phones in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port to listen on; 0 takes any free one.")] = _PORT,
    file: Annotated[
        Path,
        typer.Option(
            "--file", metavar="FILE", help="Keep the class here, and resume it from here."
        ),
    ] = _FILE,
    address: Annotated[
        str | None,
        typer.Option(
            "--address", metavar="ADDRESS", help="The address to show students, if ours is wrong."
        ),
    ] = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Run the lesson in students' browsers: as a room that they join, or as one file."""
    if save:
        from war_experiments.output.pages import fill_page

        check_writable(save)
        write_result(save, fill_page("teaching/lesson/lesson.html", room=""))
        if json:
            return print(json_text(Rules(), None, file=str(save)))
        return show([f"Wrote {save}."])

    def announce(room: "RoomInfo") -> None:
        if json:
            print(json_text(Rules(), **vars(room), file=str(file)))
        else:
            show(_lines(room, file, _network_advice(room, host, port, file, address)))
        sys.stdout.flush()

    from war_experiments.teaching.room.server import serve

    serve(file, host, port, as_seed(seed), announce, address)


def _network_advice(
    room: "RoomInfo", host: str, port: int, file: Path, address: str | None
) -> list[Text | str]:
    if room.local_only and host == "0.0.0.0":
        return ["This computer is on no network. Join one, and the projector shows its address."]
    if room.local_only:
        flags = {"--port": (port, _PORT), "--file": (file, _FILE), "--address": (address, None)}
        command = ["war", "class", "--host", "0.0.0.0"]
        for flag, (given, default) in flags.items():
            if given != default:
                command += [flag, str(given)]
        return [
            "Only this computer can join. To let phones on its network in, stop this and run:",
            Text(f"  {shlex.join(command)}"),
        ]
    advice = "Phones must be on the same network. If your firewall asks, let Python in."
    if room.other_addresses:
        others = " or ".join(room.other_addresses)
        advice += f" If they cannot connect, press Address on the projector, and try {others}."
    return [advice]


def _lines(room: "RoomInfo", file: Path, network_advice: list[Text | str]) -> list[Text | str]:
    return [
        f"{'Resumed the' if room.resumed else 'A new'} class, kept in {file}. Ctrl-C stops it, and "
        "the same command resumes it. For another class, give another --file.",
        "",
        "Your link, for the projector. Open it before you share your screen:",
        Text(f"  {room.teacher}", "bold"),
        "",
        Text(f"Students go to {room.students} and type the code {room.code}."),
        *network_advice,
    ]
