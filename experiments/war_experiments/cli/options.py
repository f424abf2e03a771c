"""The options that commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from war_env import Rules
from war_env.rules import CHOICES, FIELDS, LIMITS, PRESETS

Seed = Annotated[
    int | None, typer.Option(help="Makes the run repeatable.", show_default="a new one")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Games = Annotated[
    int | None,
    typer.Option(help="Games for each duel.", show_default="enough to rule out the margin"),
]
Workers = Annotated[
    int | None, typer.Option(help="The number of cores to play on.", show_default="all")
]
Margin = Annotated[
    float, typer.Option(help="The largest edge that counts as none; 0.005 is half a point.")
]
PEEK_RATE = "The chance, at each war, that a peek shows the ranks."
PeekRate = Annotated[float, typer.Option(help=PEEK_RATE)]
UntilDecided = Annotated[
    bool,
    typer.Option("--until-decided", help="Stop at the first verdict; --games is then the maximum."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Play on the Dask cluster with this scheduler."),
]
CheckpointFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Keep the run's progress here, and resume from it."),
]
HandsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Start from the hands in this file, not a deal.")
]

_MEANINGS = {
    "players": "Players",
    "ranks": "Ranks in the deck",
    "suits": "Suits in the deck",
    "jokers": "Jokers",
    "deal": "Whether leftover cards are dealt",
    "war_cards": "Cards laid in a war",
    "war_flip": "Which laid card is flipped",
    "pickup": "The order of won cards",
    "short_war": "A fighter short of cards",
    "war_players": "Who fights a war",
    "max_battles": "Battles before a game is unfinished",
}


@dataclass(frozen=True)
class RuleFlags:
    """The rules as they were typed, for commands that can also take them from elsewhere."""

    preset: str | None
    overrides: dict[str, Any]

    @property
    def given(self) -> bool:
        return self.preset is not None or bool(self.overrides)

    def rules(self, **defaults: Any) -> Rules:
        preset = "choose" if self.preset is None else self.preset
        return Rules.preset(preset, **defaults | self.overrides)


def with_rules(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's parameter `flags` into `--rules` and a flag for each rule."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "flags"]
    added = [
        _flag("rules", str, f"A preset: {', '.join(PRESETS)}. The default is choose.", "PRESET")
    ]
    for name in FIELDS:
        if name in LIMITS:
            low, high = LIMITS[name]
            added.append(_flag(name, int, f"{_MEANINGS[name]}: {low:,} to {high:,}.", "N"))
        else:
            choices = ", ".join(CHOICES[name])
            added.append(_flag(name, str, f"{_MEANINGS[name]}: {choices}.", "NAME"))

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        typed = {name: value for name in FIELDS if (value := arguments.pop(name)) is not None}
        command(flags=RuleFlags(arguments.pop("rules"), typed), **arguments)

    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return run


def _flag(name: str, kind: Any, meaning: str, metavar: str) -> inspect.Parameter:
    option = typer.Option(
        help=meaning, metavar=metavar, rich_help_panel="Rules", show_default=False
    )
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
