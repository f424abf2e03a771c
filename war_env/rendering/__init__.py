"""Showing a game. Drawing reads a snapshot, so it cannot change the game."""

from typing import Any

import gymnasium

from war_env.episodes import Episodes
from war_env.rendering.text import table_text
from war_env.settings import RENDER_MODES
from war_env.support.checks import one_of

RENDER_FPS = 2


def render_one(episodes: Episodes, mode: str | None, row: int = 0) -> Any:
    """What an env's `render()` returns for one game."""
    rules = episodes.settings.rules
    if mode is None:
        gymnasium.logger.warn("render() does nothing: the env was made without a render_mode")
        return None
    episodes.require_reset("render")
    if one_of("render_mode", mode, RENDER_MODES) == "rgb_array":
        from war_env.rendering.picture import table_picture  # Pillow loads only when it is needed.

        return table_picture(episodes.snapshot(row), rules)
    text = table_text(episodes.snapshot(row), rules)
    if mode == "ansi":
        return text
    print(text, end="\n\n")
    return None


def render_all(episodes: Episodes, mode: str | None) -> tuple[Any, ...] | None:
    """What a batched env's `render()` returns: a text or a picture for each game."""
    frames = tuple(render_one(episodes, mode, row) for row in range(len(episodes.all_rows)))
    return None if frames[0] is None else frames
