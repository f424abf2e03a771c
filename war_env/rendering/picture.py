"""The table as a picture. Only what the players can see is drawn."""

import functools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from war_env.rendering.card_art import card_back, card_face, card_width, font
from war_env.rendering.text import count_of, headline, rank_name, seat_names
from war_env.rules import Rules
from war_env.snapshot import SeatSnapshot, Snapshot

# Multiples of 16, which video encoders want.
WIDTH, HEIGHT = 768, 512
_TOP, _BOTTOM, _GAP = 56, 34, 10
SEAT_COLOURS = (
    "#6cc0f5",
    "#ff9d5c",
    "#d7a6f2",
    "#f3e45e",
    "#f58fb1",
    "#7ee0c3",
    "#e6e6e6",
    "#c7a17a",
)
_FELT, _PANEL, _BAR, _TEXT, _DIM, _GOLD = (
    "#17603f",
    "#145236",
    "#0d3524",
    "#f4f7f2",
    "#8fb5a0",
    "#ffd45e",
)


def table_picture(game: Snapshot, rules: Rules) -> NDArray[np.uint8]:
    """[HEIGHT, WIDTH, 3]."""
    return np.array(table_image(game, rules, seat_names(rules.players)))


def table_image(game: Snapshot, rules: Rules, names: Sequence[str]) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), _FELT)
    pen = ImageDraw.Draw(image)
    pen.rectangle([0, 0, WIDTH, _TOP - _GAP], _BAR)
    middle, urgent = (_TOP - _GAP) / 2, game.depth or game.result != "playing"
    pen.text((16, middle), headline(game, names), _GOLD if urgent else _TEXT, font(22), "lm")
    count = f"Battle {game.battles:,}   {count_of(game.wars, 'war')}"
    pen.text((WIDTH - 16, middle), count, _DIM, font(17), "rm")

    for number, box in enumerate(_panels(rules.players)):
        seat = game.seats[number]
        lit = seat.fighting or (not game.depth and game.taker == number)
        pen.rounded_rectangle(box, 12, _PANEL, _GOLD if lit else None, 2)
        _draw_seat(image, box, seat, rules, names[number], SEAT_COLOURS[number])
    _draw_shares(pen, game)
    return image


@functools.cache
def _panels(players: int) -> list[tuple[int, int, int, int]]:
    columns = 1 if players <= 3 else 2
    rows = math.ceil(players / columns)
    width, height = (WIDTH - _GAP) // columns, (HEIGHT - _TOP - _BOTTOM + _GAP) // rows
    corners = (
        (_GAP + seat % columns * width, _TOP + seat // columns * height) for seat in range(players)
    )
    return [(x, y, x + width - _GAP, y + height - _GAP) for x, y in corners]


def _draw_seat(
    image: Image.Image,
    box: tuple[int, int, int, int],
    seat: SeatSnapshot,
    rules: Rules,
    name: str,
    colour: str,
) -> None:
    """The name above, then the pile, the face-up card and the laid cards in a row."""
    left, top, right, bottom = box
    pen, label = ImageDraw.Draw(image), min(max((bottom - top) // 7, 14), 20)
    playing = bool(seat.pile or seat.stake or seat.laid or seat.face_up)
    line = top + 4 + 0.7 * label
    pen.text((left + 14, line), name, colour if playing else _DIM, font(label), "lm")
    held = count_of(len(seat.pile), "card") + " in the pile" if playing else "out"
    pen.text((right - 14, line), held, _TEXT if playing else _DIM, font(label - 2), "rm")

    free = bottom - top - round(1.5 * label) - 14
    height = min(free, round((right - left) / (5.1 if rules.players == 2 else 4.3)))
    width, y = card_width(height), bottom - 8 - (free + height) // 2
    x = left + 14
    pen.rounded_rectangle([x, y, x + width - 1, y + height - 1], height // 16, None, _FELT, 2)
    for layer in range(math.ceil(len(seat.pile) / rules.cards_dealt * 8) if seat.pile else 0):
        _place(image, card_back(height), x + min(layer, 8) * max(height // 50, 2), y)

    x += round(1.45 * width)
    if seat.face_up:
        face = card_face(rank_name(seat.face_up.rank, rules), seat.face_up.suit % 4, height)
        _place(image, face, x, y)
    x += round(1.25 * width)
    step = min(1.06 * width, (right - 14 - x - width) / max(rules.war_cards - 1, 1))
    for slot in range(len(seat.laid)):
        _place(image, card_back(height), x + round(slot * step), y)


def _place(image: Image.Image, card: Image.Image, x: int, y: int) -> None:
    image.paste(card, (x, y), card)


def _draw_shares(pen: ImageDraw.ImageDraw, game: Snapshot) -> None:
    """A bar that the players' cards divide, those on the table included."""
    owned = [len(seat.pile) + len(seat.stake) + len(seat.laid) for seat in game.seats]
    edges = _GAP + (WIDTH - 2 * _GAP) * np.cumsum([0, *owned]) / sum(owned)
    for number, cards in enumerate(owned):
        if cards:
            box = [edges[number], HEIGHT - _BOTTOM + _GAP, edges[number + 1] - 1, HEIGHT - _GAP]
            pen.rectangle(box, SEAT_COLOURS[number])
