"""The table as a picture. Only what the players can see is drawn."""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from war_env.rendering.card_art import card_back, card_face, card_width, font
from war_env.rendering.scene import Scene, SeatScene, scene_of
from war_env.rendering.text import count_of, rank_name, seat_names
from war_env.rules import Rules
from war_env.snapshot import Card, Snapshot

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
    return np.array(table_image(scene_of(game, rules, seat_names(rules.players)), rules, False))


def table_image(scene: Scene, rules: Rules, captioned: bool = True) -> Image.Image:
    """With `captioned`, a count of the cards replaces the bar of the players' shares."""
    image, game = Image.new("RGB", (WIDTH, HEIGHT), _FELT), scene.game
    pen = ImageDraw.Draw(image)
    pen.rectangle([0, 0, WIDTH, _TOP - _GAP], _BAR)
    middle, urgent = (_TOP - _GAP) / 2, game.depth or game.result != "playing"
    pen.text((16, middle), scene.headline, _GOLD if urgent else _TEXT, font(22), "lm")
    count = f"Battle {game.battles:,}   {count_of(game.wars, 'war')}"
    pen.text((WIDTH - 16, middle), count, _DIM, font(17), "rm")

    for seat, box, colour in zip(scene.seats, _panels(rules.players), SEAT_COLOURS, strict=False):
        pen.rounded_rectangle(box, 12, _PANEL, _GOLD if seat.lit else None, 2)
        _draw_seat(image, box, seat, rules, colour)
    if captioned:
        pen.text((16, HEIGHT - _BOTTOM / 2), scene.note, _GOLD, font(14), "lm")
        pen.text((WIDTH - 16, HEIGHT - _BOTTOM / 2), scene.count, _TEXT, font(14), "rm")
    else:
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
    seat: SeatScene,
    rules: Rules,
    colour: str,
) -> None:
    """The name above, then the pile, the face-up card and the laid cards in a row."""
    left, top, right, bottom = box
    pen, label = ImageDraw.Draw(image), min(max((bottom - top) // 7, 14), 20)
    playing = not seat.out
    line = top + 4 + 0.7 * label
    pen.text((left + 14, line), seat.name, colour if playing else _DIM, font(label), "lm")
    held = count_of(seat.pile, "card") + " in the pile" if playing else "out"
    pen.text((right - 14, line), held, _TEXT if playing else _DIM, font(label - 2), "rm")

    free = bottom - top - round(1.5 * label) - 14
    height = min(free, round((right - left) / (5.1 if rules.players == 2 else 4.3)))
    width, y = card_width(height), bottom - 8 - (free + height) // 2
    x = left + 14
    pen.rounded_rectangle([x, y, x + width - 1, y + height - 1], height // 16, None, _FELT, 2)
    for layer in range(math.ceil(seat.pile / rules.cards_dealt * 8)):
        _place(image, card_back(height), x + min(layer, 8) * max(height // 50, 2), y)

    x += round(1.45 * width)
    if seat.up:
        _place(image, _face(seat.up, rules, height), x, y)
    x += round(1.25 * width)
    step = min(1.06 * width, (right - 14 - x - width) / max(rules.war_cards - 1, 1))
    # The flipped card goes last, so that it lies on top where the cards overlap.
    for slot, card in sorted(enumerate(seat.laid), key=lambda numbered: numbered[1] is not None):
        picture = _face(card, rules, height) if card else card_back(height)
        _place(image, picture, x + round(slot * step), y)


def _face(card: Card, rules: Rules, height: int) -> Image.Image:
    return card_face(rank_name(card.rank, rules), card.suit % 4, height)


def _place(image: Image.Image, card: Image.Image, x: int, y: int) -> None:
    image.paste(card, (x, y), card)


def _draw_shares(pen: ImageDraw.ImageDraw, game: Snapshot) -> None:
    """A bar that shows each player's share of the cards, including cards on the table."""
    owned = [len(seat.pile) + len(seat.stake) + len(seat.laid) for seat in game.seats]
    edges = _GAP + (WIDTH - 2 * _GAP) * np.cumsum([0, *owned]) / sum(owned)
    for number, cards in enumerate(owned):
        if cards:
            box = [edges[number], HEIGHT - _BOTTOM + _GAP, edges[number + 1] - 1, HEIGHT - _GAP]
            pen.rectangle(box, SEAT_COLOURS[number])
