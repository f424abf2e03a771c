"""A recorded game as a GIF, or as one HTML page."""

import dataclasses
import io
import itertools
import math
import os
import warnings
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from war_env import __version__
from war_env.rendering.card_art import font
from war_env.rendering.picture import SEAT_COLOURS, table_image
from war_env.rendering.scene import Scene, scene_of
from war_env.rendering.text import SUIT_SYMBOLS, card_name, count_of, is_red
from war_env.rules import describe_rules
from war_env.snapshot import Card
from war_env.support.checks import InputError
from war_env.support.files import check_writable
from war_experiments.output import FORMAT
from war_experiments.output.earlier_results import write_result
from war_experiments.output.pages import fill_page
from war_experiments.teaching.one_game.watching import Recording

# Pillow holds every frame of a GIF in memory, so a longer game skips flips evenly.
_MAX_GIF_FRAMES = 1000
_BATTLE_MS, _WAR_MS, _END_MS = 350, 1100, 3000


def check_replay_path(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".gif", ".html", ".htm"):
        raise InputError(f"cannot tell what to save as {path}: the name must end in .gif or .html")
    check_writable(path)


def save_replay(recording: Recording, path: str | os.PathLike[str]) -> None:
    check_replay_path(path)
    as_gif = Path(path).suffix.lower() == ".gif"
    write_result(path, _gif(recording) if as_gif else _page(recording))


def _scenes(recording: Recording, names: Sequence[str]) -> list[Scene]:
    frames = list(recording.frames)
    scenes = [
        scene_of(game, recording.rules, names, before, recording.aside)
        for before, game in itertools.pairwise([frames[0], *frames])
    ]
    if recording.period:
        cycle = f"The game repeats every {count_of(recording.period, 'battle')}, for ever"
        scenes[-1] = dataclasses.replace(scenes[-1], headline=cycle)
    return scenes


def _drawable(name: str, seat: int) -> str:
    """The picture's font has Latin letters only."""
    missing_glyph = bytes(font(20).getmask("\uffff"))
    if all(char == " " or bytes(font(20).getmask(char)) != missing_glyph for char in name):
        return name
    warnings.warn(f"a GIF cannot show the name {name}, so it says player_{seat}", stacklevel=1)
    return f"player_{seat}"


def _gif(recording: Recording) -> bytes:
    names = [_drawable(name, seat) for seat, name in enumerate(recording.names)]
    scenes = _scenes(recording, names)
    shown = [*scenes[: -1 : math.ceil(len(scenes) / _MAX_GIF_FRAMES)], scenes[-1]]
    pauses = [
        _WAR_MS if scene.note or any(seat.laid for seat in scene.seats) else _BATTLE_MS
        for scene in shown
    ]
    first, *rest = (
        table_image(scene, recording.rules).quantize(64, Image.Quantize.FASTOCTREE)
        for scene in shown
    )
    content = io.BytesIO()
    first.save(
        content,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=[*pauses[:-1], _END_MS],
        loop=0,
        comment=f"war-env {__version__}, format {FORMAT}",
    )
    return content.getvalue()


def _page(recording: Recording) -> str:
    """The page holds only what the players saw."""
    rules = recording.rules

    def face(card: Card | None) -> dict[str, object]:
        return {"text": card_name(card, rules, SUIT_SYMBOLS), "red": is_red(card)} if card else {}

    frames = [
        {
            "battle": scene.game.battles,
            "text": scene.headline,
            "note": scene.note,
            "count": scene.count,
            "war": scene.game.depth > 0,
            "seats": [
                {
                    "pile": seat.pile,
                    "up": face(seat.up) or None,
                    "laid": list(map(face, seat.laid)),
                    "lit": seat.lit,
                    "out": seat.out,
                }
                for seat in scene.seats
            ],
        }
        for scene in _scenes(recording, recording.names)
    ]
    return fill_page(
        "teaching/one_game/replay.html",
        agents=recording.agents,
        rules=describe_rules(rules),
        seed=recording.seed,
        game={
            "names": recording.names,
            "colours": SEAT_COLOURS,
            "slots": rules.war_cards,
            "frames": frames,
        },
    )
