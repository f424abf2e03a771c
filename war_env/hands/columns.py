"""A column for each player, under a header."""

import re

from war_env.hands.cards import Hand, HandsError, count_cards, is_card, read_card, split_words
from war_env.hands.lines import Line, OnSkip
from war_env.hands.titles import has_prose, looks_like_title

# `Player 1 Player 2` and `H1,H2` are names, though they hold cards.
_NUMBERED = re.compile(r"\W*([^\W\d]+)\W*1\W+\1\W*2\b")
_NUMBER = re.compile(r"[-+]?[0-9](?!st|nd|rd|th)")
_SUIT_FIRST = re.compile(r"[shdc](?:[0-9]+|[tjqka])", re.IGNORECASE)
_NOT_A_PLAYER = re.compile(
    r"player|name|hand|seat|round|battle|turn|row|index|id|no\.?|position|rank|suit|card\W*[0-9]*",
    re.IGNORECASE,
)
_SHORT_NOTE = re.compile(r"ok|no|n/a|[✓✔]", re.IGNORECASE)
_NOTES = re.compile("note|comment|remark", re.IGNORECASE)


def read_columns(header: Line, rows: list[Line], on_skip: OnSkip) -> list[Hand] | None:
    """A hand from each player's column, or None if `header` is not a header of columns."""
    if not rows or any(map(_holds_hands, rows)):
        return None
    if not count_cards(rows[0].words) and has_prose(rows[0].words):
        return None  # The header, if there is one, is further down.
    spaced = not any(len(_trimmed(row.cells)) > 1 for row in rows)
    grid = [row.words if spaced else _trimmed(row.cells) for row in rows]
    names, width = _trimmed(header.cells), max(map(len, grid))
    if sum(map(bool, names)) < 2:
        if spaced and width > 1:
            _check_spaced_header(header, width)
        return None
    if not (_names_fit_columns(names, rows, grid, spaced) and _is_header(header, rows)):
        return None
    for row, cells in zip(rows, grid, strict=True):
        if spaced and len(cells) < width:
            raise HandsError(
                row.number, "with spaces alone, a short row hides its columns; use commas"
            )

    hands: list[Hand] = []
    for place, name in enumerate(names + [""] * (width - len(names))):
        column = [cells[place] if place < len(cells) else "" for cells in grid]
        text = _is_text(column) if any(column) else bool(_NOTES.match(name))
        row_names = text and not hands and all(column) and not _NOTES.match(name)
        if row_names or (_NOT_A_PLAYER.fullmatch(name) and any(column) and len({*names}) > 1):
            raise HandsError(
                header.number,
                f"column {place + 1} ({name[:30]!r}) is not a player's, so the rows may be the "
                "hands; keep only a column for each player, or write rows as in Ann: A 10 2",
            )
        if text:
            on_skip(header.number, f"skipped column {place + 1} ({name[:30]!r}), which has no card")
        elif name or any(column):
            hands.append(_read_column(name, column, header, rows))
    return hands


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _holds_hands(row: Line) -> bool:
    """Whether a colon or a / marks hands in this row. A colon or / in a note does not count."""
    return row.marked and (bool(re.search("[:/]", row.cells[0])) or not _has_notes(row))


def _has_notes(row: Line) -> bool:
    return len(_trimmed(row.cells)) > 2 and count_cards(row.words) < len(row.words)


def _check_spaced_header(header: Line, width: int) -> None:
    words = [word for word in header.words if word != "Jack"]
    names = len(header.words) == width and not (count_cards(words) or any(map(_is_cards, words)))
    if (names and words) or _NUMBERED.match(header.text):
        raise HandsError(
            header.number,
            "this may be a title or a header of columns; begin a title with #, "
            "or put commas between the columns",
        )


def _names_fit_columns(
    names: list[str], rows: list[Line], grid: list[list[str]], spaced: bool
) -> bool:
    """Whether there are as many names as columns, or close enough to rule out a title."""
    width = max(map(len, grid))
    if width > len(names):
        return 2 * sum(len(cells) == len(names) for cells in grid) > len(rows)
    padded = all(len(row.cells) == len(names) for row in rows)
    one_word = not spaced and all(len(split_words(name)) <= 1 for name in names)
    return width == len(names) or padded or one_word


def _is_cards(cell: str) -> bool:
    """Whether the cell holds only cards, or a mistyped number such as `1O`."""
    words = split_words(cell)
    if words and count_cards(words) == len(words):
        return True
    return bool(_NUMBER.match(cell)) and not has_prose(words)


def _is_header(line: Line, rows: list[Line]) -> bool:
    cards = [cell for cell in line.cells if _is_cards(cell)]
    if not cards or _NUMBERED.match(line.text):
        return True
    below = (word for row in rows for word in row.words)
    initials = all(map(_SUIT_FIRST.fullmatch, cards)) and not any(map(_SUIT_FIRST.fullmatch, below))
    if initials and has_prose(line.words):
        return True  # Ann,DJ
    if initials or (looks_like_title(line.words) and not line.marked):
        raise HandsError(
            line.number,
            f"{cards[0][:30]!r} may be a card or a name, so this may be a hand, a header or a "
            "title; name the columns with words that are not cards, or begin a title with #",
        )
    return False


def _is_text(column: list[str]) -> bool:
    """Whether the column has text and no card. Mistyped cards do not count as text."""
    cells = [cell for cell in column if cell]
    if any(map(is_card, cells)):
        return False
    short_notes = all(_SHORT_NOTE.fullmatch(cell) for cell in cells)
    return short_notes or any(has_prose(split_words(cell)) for cell in cells)


def _read_column(name: str, column: list[str], header: Line, rows: list[Line]) -> Hand:
    hand = Hand(header.number, [], name)
    for depth, (row, cell) in enumerate(zip(rows, column, strict=True)):
        if not cell:
            continue
        if not name:
            raise HandsError(
                row.number, f"{cell!r:.30} is in a column that has no name in the header"
            )
        if len(hand.cards) < depth:
            raise HandsError(row.number, f"the column {name!r:.30} has a gap above this line")
        words = split_words(cell)
        hand.cards.append(read_card(words[0] if len(words) == 1 else cell, row.number))
    return hand
