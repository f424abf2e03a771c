"""Pictures of single cards, drawn from shapes."""

import functools
import math
from typing import Any

from PIL import Image, ImageDraw, ImageFont

# Pillow does not smooth the edges of shapes, so cards are drawn this much larger and shrunk.
_OVERSIZE = 4
_PAPER, _EDGE, _RED, _BLACK = "#fdfcf7", "#2a2f36", "#c8202f", "#1c2027"
_BACK, _BACK_LINES, _GOLD = "#27488f", "#5877bd", "#d9a520"

_TWO = [(0, -1), (0, 1)]
_FOUR = [(x, y) for x in (-1, 1) for y in (-1, 1)]
_SIX = [*_FOUR, (-1, 0), (1, 0)]
_EIGHT = [*_FOUR, *((x, y / 3) for x, y in _FOUR)]
_PIPS: dict[str, list[Any]] = {
    "2": _TWO,
    "3": [*_TWO, (0, 0)],
    "4": _FOUR,
    "5": [*_FOUR, (0, 0)],
    "6": _SIX,
    "7": [*_SIX, (0, -0.5)],
    "8": [*_SIX, (0, -0.5), (0, 0.5)],
    "9": [*_EIGHT, (0, 0)],
    "10": [*_EIGHT, (0, -2 / 3), (0, 2 / 3)],
}
# On smaller cards pips would be specks, so the rank is written large.
_SMALLEST_WITH_PIPS = 110


@functools.cache
def font(size: int) -> Any:
    return ImageFont.load_default(size)


def card_width(height: int) -> int:
    return round(height * 0.7)


@functools.lru_cache(maxsize=16)
def card_back(height: int) -> Image.Image:
    card, pen = _blank(height)
    width, tall = card.size
    inset, step = tall // 18, tall // 9
    lattice = Image.new("RGBA", (width - 2 * inset, tall - 2 * inset), _BACK)
    for start in range(-tall, tall + width, step):
        for slope in (tall, -tall):
            ImageDraw.Draw(lattice).line([start, 0, start + slope, tall], _BACK_LINES, tall // 70)
    card.paste(lattice, (inset, inset))
    _polygon(pen, [_circle(0, 0, 1)], width / 2, tall / 2, tall * 0.13, _PAPER)
    _polygon(pen, [_circle(0, 0, 1)], width / 2, tall / 2, tall * 0.1, _BACK)
    return card.reduce(_OVERSIZE)


@functools.lru_cache(maxsize=512)
def card_face(name: str, suit: int, height: int) -> Image.Image:
    """`name` is the rank as it is printed, and `suit` 0 to 3: spades, hearts, diamonds, clubs."""
    card, pen = _blank(height)
    width, tall = card.size
    ink = _RED if suit in (1, 2) else _BLACK
    if name == "Joker":
        _polygon(pen, _STAR, width / 2, tall * 0.42, tall * 0.24, _GOLD)
        _write(pen, name, width / 2, tall * 0.78, tall * 0.2, ink)
    elif height < _SMALLEST_WITH_PIPS:
        _write(pen, name, width / 2, tall * 0.29, tall * 0.42, ink)
        _draw_suit(pen, suit, width / 2, tall * 0.71, tall * 0.18, ink)
    else:
        _write(pen, name, width * 0.15, tall * 0.1, tall * 0.13, ink)
        _draw_suit(pen, suit, width * 0.15, tall * 0.22, tall * 0.045, ink)
        corner = card.crop((width // 30, tall // 30, int(width * 0.27), int(tall * 0.28)))
        flipped = corner.rotate(180)
        at = (width - width // 30 - corner.width, tall - tall // 30 - corner.height)
        card.paste(flipped, at)
        _draw_middle(pen, name, suit, width, tall, ink)
    return card.reduce(_OVERSIZE)


def _draw_middle(pen: Any, name: str, suit: int, width: int, tall: int, ink: str) -> None:
    if name in _PIPS:
        for x, y in _PIPS[name]:
            centre = width * (0.5 + 0.145 * x), tall * (0.5 + 0.29 * y)
            _draw_suit(pen, suit, *centre, tall * 0.056 * (-1 if y > 0 else 1), ink)
    elif name == "A":
        _draw_suit(pen, suit, width / 2, tall / 2, tall * 0.19, ink)
    else:
        frame = [width * 0.27, tall * 0.17, width * 0.73, tall * 0.83]
        pen.rounded_rectangle(frame, tall // 40, "#f6ecd0", _GOLD, tall // 90)
        _write(pen, name, width / 2, tall * 0.39, tall * (0.3 if len(name) == 1 else 0.22), ink)
        _draw_suit(pen, suit, width / 2, tall * 0.67, tall * 0.09, ink)


def _blank(height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    width, tall = card_width(height) * _OVERSIZE, height * _OVERSIZE
    card = Image.new("RGBA", (width, tall))
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle([0, 0, width - 1, tall - 1], tall // 16, _PAPER, _EDGE, _OVERSIZE)
    return card, pen


def _write(pen: Any, text: str, x: float, y: float, size: float, ink: str) -> None:
    pen.text((x, y), text, ink, font(round(size)), "mm", stroke_width=round(size / 45))


def _heart(way_up: int) -> list[tuple[float, float]]:
    angles = [math.tau * step / 60 for step in range(60)]
    waves = ((13, 1), (-5, 2), (-2, 3), (-1, 4))
    return [
        (0.92 * math.sin(t) ** 3, way_up * (-sum(a * math.cos(n * t) for a, n in waves) - 2.5) / 15)
        for t in angles
    ]


def _circle(x: float, y: float, radius: float) -> list[tuple[float, float]]:
    angles = [math.tau * step / 30 for step in range(30)]
    return [(x + radius * math.cos(t), y + radius * math.sin(t)) for t in angles]


# Outlines within a square from -1 to 1, with y downwards.
_STEM = [(0.0, -0.2), (0.12, 0.65), (0.36, 1.0), (-0.36, 1.0), (-0.12, 0.65)]
_SHAPES = (
    [[(x, 0.82 * y - 0.2) for x, y in _heart(-1)], _STEM],
    [_heart(1)],
    [[(0.0, -1.0), (0.76, 0.0), (0.0, 1.0), (-0.76, 0.0)]],
    [
        _circle(0, -0.52, 0.44),
        _circle(-0.48, 0.2, 0.44),
        _circle(0.48, 0.2, 0.44),
        _circle(0, 0, 0.25),
        _STEM,
    ],
)
_STAR = [
    [
        (radius * math.sin(math.tau * point / 10), -radius * math.cos(math.tau * point / 10))
        for point, radius in enumerate([1, 0.42] * 5)
    ]
]


def _draw_suit(pen: Any, suit: int, x: float, y: float, size: float, ink: str) -> None:
    _polygon(pen, _SHAPES[suit], x, y, size, ink)


def _polygon(pen: Any, shape: list[Any], x: float, y: float, size: float, ink: str) -> None:
    """A negative size turns the shape upside down."""
    for outline in shape:
        pen.polygon([(x + size * dx, y + size * dy) for dx, dy in outline], ink)
