"""Users' names and messages, made safe to show."""

import itertools
import operator
import unicodedata
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size


def printable(text: object) -> str:
    """Text on one line, with control and formatting characters escaped."""
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        else char
        for char in str(text)
    )


def shorten_names(names: Sequence[str], width: int) -> list[str]:
    """Escape names and cut them to `width` columns, keeping the part that distinguishes each."""
    texts = list(map(printable, names))

    def cut(text: str) -> str:
        if cell_len(text) <= width:
            return text
        # Where it first differs from the name that is most like it.
        common = max(
            (_common_prefix_length(text, other) for other in texts if other != text), default=0
        )
        start = (
            max(common - width // 4, 0) if common and cell_len(text[: common + 2]) >= width else 0
        )
        while start and cell_len(text[start - 1 :]) < width:
            start -= 1
        shown = f"…{text[start:]}" if start else text
        return shown if cell_len(shown) <= width else set_cell_size(shown, width - 1).rstrip() + "…"

    return list(map(cut, texts))


def _common_prefix_length(one: str, other: str) -> int:
    return sum(1 for _ in itertools.takewhile(bool, map(operator.eq, one, other)))
