"""Hands laid out in lines or columns, under a title or not."""

import re

from war_env.hands.cards import Hand, HandsError, WrittenCard, find_card, read_card, split_words
from war_env.hands.lines import Line, content_lines

_MOST_TITLE_LINES = 6
_COUNT_OF_PLAYERS = re.compile(r"\W*(?:number of )?(?:players|hands) *: *[0-9]\W*$", re.IGNORECASE)


def read_layout(text: str) -> list[Hand]:
    lines, title = content_lines(text), None
    for _ in range(min(_MOST_TITLE_LINES, len(lines))):
        if hands := _read_columns(lines[0], lines[1:]):
            return hands
        # Below the first line, only one without any card is still part of the title.
        if not _is_title(lines[0], lines[1:]) or (title and _card_count(lines[0].words)):
            break
        title = lines.pop(0)

    unmarked = not any(map(_is_marked, lines))
    hands = _read_counted(lines) if unmarked else None
    if hands is None:
        one_a_line = unmarked and all(len(line.words) == 1 for line in lines)
        hands = _read_blocks(lines) if one_a_line else _read_rows(lines)
    if len(hands) < 2 and title:
        _blame_title(title, lines)
    return hands


def _blame_title(title: Line, below: list[Line]) -> None:
    """A hand is missing. If the title may have been meant as one, say what is wrong with it."""
    if _any_named(below) and ":" in title.text and not _after_name(title.text):
        raise HandsError(title.number, "hand 1 is empty; every player needs a card")
    if _card_count(title.words):
        stranger = next(word for word in title.words if not find_card(word))
        raise HandsError(
            title.number,
            f"{stranger!r:.30} is not a card, so this line is a title; "
            "that leaves fewer than the 2 hands that a game needs",
        )


def looks_like_title(line: Line) -> bool:
    """At most half its words are cards, and the others are not just numbers out of range."""
    others = [word for word in line.words if not find_card(word)]
    all_numbers = all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", word) for word in others)
    return 2 * len(others) >= len(line.words) and not all_numbers


def _is_title(line: Line, below: list[Line]) -> bool:
    if ":" in line.text and (_any_named(below) or line.text.count(":") > 1):
        cards = [word for part in line.text.split("/") for word in _after_name(part)]
        if not cards and below and ":" not in below[0].text:
            return False  # A player's header, with cards under it.
        # Words as short as cards are more likely mistyped cards than a title.
        all_short = all(len(word) <= 2 or find_card(word) for word in cards)
        if cards and (all_short or 2 * _card_count(cards) > len(cards)):
            return bool(_COUNT_OF_PLAYERS.match(line.text))
    return looks_like_title(line)


def _any_named(lines: list[Line]) -> bool:
    return any(":" in line.text for line in lines)


def _is_marked(line: Line) -> bool:
    return ":" in line.text or "/" in line.text


def _after_name(part: str) -> list[str]:
    return split_words(part.partition(":")[2] if ":" in part else part)


def _card_count(words: list[str]) -> int:
    return sum(find_card(word) is not None for word in words)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _read_columns(header: Line, rows: list[Line]) -> list[Hand] | None:
    """A column for each player, if `header` is a header of columns."""
    if not rows or any(map(_is_marked, rows)) or not _card_count(rows[0].words):
        return None
    spaced = not any(len(_trimmed(row.cells)) > 1 for row in rows)
    grid = [row.words if spaced else row.cells for row in rows]
    names, width = _trimmed(header.cells), max(len(_trimmed(cells)) for cells in grid)
    if sum(map(bool, names)) < 2:
        if spaced and len(header.words) == width > 1 and not _card_count(header.words):
            raise HandsError(
                header.number,
                "this may be a title or a header of columns; begin a title with #, "
                "or put commas between the columns",
            )
        return None
    if any(len(words := split_words(name)) == 1 and find_card(words[0]) for name in names):
        return None
    if width != len(names):
        # One-word names over fewer columns, or over rows that nearly all fit, are no title.
        fitting = sum(len(_trimmed(cells)) == len(names) for cells in grid)
        all_padded = all(len(row.cells) == len(names) for row in rows)
        one_word = not spaced and all(len(split_words(name)) <= 1 for name in names)
        if not ((all_padded or one_word) if width < len(names) else 2 * fitting > len(rows)):
            return None
        names += [""] * (width - len(names))

    hands = [Hand(header.number, []) for _ in names]
    for depth, (row, cells) in enumerate(zip(rows, grid, strict=True)):
        if spaced and len(cells) < width:
            raise HandsError(
                row.number, "with spaces alone, a short row hides its columns; use commas"
            )
        for column, cell in enumerate(_trimmed(cells)):
            if cell:
                _add_to_column(hands[column], names[column], cell, row.number, depth)
    return [hand for hand, name in zip(hands, names, strict=True) if name]


def _add_to_column(hand: Hand, name: str, cell: str, line: int, depth: int) -> None:
    if not name:
        raise HandsError(line, f"{cell!r:.30} is in a column that has no name in the header")
    if len(hand.cards) < depth:
        raise HandsError(line, f"the column {name!r:.30} has a gap above this line")
    words = split_words(cell)
    hand.cards.append(read_card(words[0] if len(words) == 1 else cell, line))


def _read_counted(lines: list[Line]) -> list[Hand] | None:
    """A count that begins a line, then that many cards with suits; None unless it all fits."""
    hands: list[Hand] = []
    missing = 0
    for line in lines:
        words = line.words
        if not missing:
            if (count := re.fullmatch(r"([0-9]{1,3})(?:\.0+)?", words[0])) is None:
                return None
            hands.append(Hand(line.number, []))
            missing, words = int(count[1]), words[1:]
        for word in words:
            card = find_card(word, line.number)
            if not (missing and card and (card.suited or _is_joker(card))):
                return None
            hands[-1].cards.append(card)
            missing -= 1
    return None if missing else hands


def _is_joker(card: WrittenCard) -> bool:
    return card.lettered and card.rank == 15


def _read_blocks(lines: list[Line]) -> list[Hand]:
    """A card a line, with blank lines between the hands."""
    hands: list[Hand] = []
    for line in lines:
        if line.after_blank or not hands:
            hands.append(Hand(line.number, []))
        hands[-1].cards.append(read_card(line.words[0], line.number))
    return hands


def _read_rows(lines: list[Line]) -> list[Hand]:
    """Hands along lines, parted by line ends or `/`. A name alone takes the lines below it."""
    hands: list[Hand] = []
    under_header, names = False, sum(line.text.count(":") for line in lines)
    for line in lines:
        parts = line.text.split("/")
        for part in parts:
            cards = [read_card(word, line.number) for word in _after_name(part)]
            if ":" in part or len(parts) > 1:
                under_header = ":" in part and not cards
            elif under_header:
                hands[-1].cards.extend(cards)
                continue
            elif names > 1:
                raise HandsError(
                    line.number, "the other hands have names: name this one, or join it to its hand"
                )
            hands.append(Hand(line.number, cards))
    return hands
