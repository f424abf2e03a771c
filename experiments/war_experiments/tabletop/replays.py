"""A recorded game as a GIF, or as one HTML page."""

import io
import math
import os
from pathlib import Path

from PIL import Image

from war_env import __version__
from war_env._support.checks import InputError
from war_env._support.files import check_writable, write_atomically
from war_env.rendering.picture import SEAT_COLOURS, table_image
from war_env.rendering.text import SUIT_SYMBOLS, card_name, headline, is_red
from war_env.rules import describe_rules
from war_experiments.output import FORMAT
from war_experiments.output.pages import fill_page
from war_experiments.tabletop.narration import ending, watched_names
from war_experiments.tabletop.watching import Recording

# Pillow holds every frame of a GIF in memory, so a longer game shows only every so many flips.
_MOST_GIF_FRAMES = 1000
_BATTLE_MS, _WAR_MS, _END_MS = 350, 1100, 3000


def check_replay_path(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".gif", ".html", ".htm"):
        raise InputError(f"cannot tell what to save as {path}: the name must end in .gif or .html")
    check_writable(path)


def save_replay(recording: Recording, path: str | os.PathLike[str]) -> None:
    check_replay_path(path)
    as_gif = Path(path).suffix.lower() == ".gif"
    write_atomically(path, _gif(recording) if as_gif else _page(recording))


def _gif(recording: Recording) -> bytes:
    frames, names = list(recording.frames), watched_names(recording)
    shown = [*range(0, len(frames) - 1, math.ceil(len(frames) / _MOST_GIF_FRAMES)), len(frames) - 1]
    pauses = [_WAR_MS if frames[at].depth or frames[at - 1].depth else _BATTLE_MS for at in shown]
    first, *rest = (
        table_image(frames[at], recording.rules, names).quantize(64, Image.Quantize.FASTOCTREE)
        for at in shown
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
    rules, names = recording.rules, watched_names(recording)
    frames = [
        {
            "battle": game.battles,
            "text": headline(game, names),
            "war": game.depth > 0,
            "seats": [
                {
                    "pile": len(seat.pile),
                    "laid": len(seat.laid),
                    "card": seat.face_up and card_name(seat.face_up, rules, SUIT_SYMBOLS),
                    "red": bool(seat.face_up and is_red(seat.face_up)),
                    "lit": seat.fighting or (not game.depth and game.taker == number),
                }
                for number, seat in enumerate(game.seats)
            ],
        }
        for game in recording.frames
    ]
    return fill_page(
        "replay.html",
        agents=recording.agents,
        rules=describe_rules(rules),
        seed=recording.seed,
        ending=ending(recording),
        game={"names": names, "colours": SEAT_COLOURS, "slots": rules.war_cards, "frames": frames},
    )
