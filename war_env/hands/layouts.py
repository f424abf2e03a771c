"""Hands laid out in lines or columns, under a title or not."""

import itertools
import re

from war_env.hands.cards import (
    Hand,
    HandsError,
    are_runs,
    count_cards,
    find_card,
    is_card,
    read_card,
    read_run,
    split_words,
)
from war_env.hands.columns import read_columns
from war_env.hands.counts import check_for_stray_counts, read_counted
from war_env.hands.lines import Line, OnSkip, content_lines
from war_env.hands.titles import is_title, skip_title
from war_env.rules import MAX_CARDS

_MAX_LINES = 1000
_MAX_TITLE_LINES = 6
_UNDERLINE = re.compile(r"(?=.*[-=]{2})[-=|+: \t]+")


def read_layout(text: str, on_skip: OnSkip) -> list[Hand]:
    lines, title = content_lines(text), None
    if len(lines) > _MAX_LINES:
        raise HandsError(
            lines[_MAX_LINES].number, f"{len(lines)} lines are too many for {MAX_CARDS} cards"
        )
    for _ in range(_MAX_TITLE_LINES):
        if not lines:
            break
        first = lines[0]
        below = list(itertools.dropwhile(lambda line: _UNDERLINE.fullmatch(line.text), lines[1:]))
        if hands := read_columns(first, below, on_skip):
            return hands
        # A line after the first continues the title only if it holds no card.
        if not is_title(first, below) or (title and count_cards(first.words)):
            break
        skip_title(first, on_skip)
        title, lines = first, below

    hands = _read_lines(lines)
    if len(hands) < 2 and title:
        _check_skipped_title(title, lines)
    if len(hands) == 1 < len(lines) and all(is_card(line.text) for line in lines):
        raise HandsError(
            lines[-1].number,
            "this was read as one card a line, which makes only one hand; put a blank line "
            f"between hands, or a /, as in {lines[0].words[0]} / {lines[-1].words[0]}",
        )
    return hands


def _check_skipped_title(title: Line, below: list[Line]) -> None:
    """A hand is missing. If the title may be a mistyped hand, raise an error that says so."""
    if any(":" in line.text for line in below) and ":" in title.text and not any(title.parts):
        raise HandsError(title.number, "hand 1 is empty; every player needs a card")
    if 0 < count_cards(title.words) < len(title.words):
        non_card = next(word for word in title.words if not find_card(word))
        raise HandsError(
            title.number,
            f"{non_card!r:.30} is not a card, so this line is a title; "
            "that leaves fewer than the 2 hands that a game needs",
        )


def _read_lines(lines: list[Line]) -> list[Hand]:
    runs = are_runs([part for line in lines for part in line.parts])
    if runs or any(line.marked for line in lines):
        hands = _read_rows(lines, runs)
    else:
        # With one card a line, blank lines separate the hands. Otherwise each line is a hand.
        one_a_line = all(len(line.words) == 1 for line in lines)
        blocks: list[list[Line]] = []
        for line in lines:
            if line.after_blank or not (one_a_line and blocks):
                blocks.append([])
            blocks[-1].append(line)
        plain = [[word for line in block for word in line.words] for block in blocks]
        if counted := read_counted(lines, plain):
            return counted
        hands = [_read_block(block) for block in blocks]
    check_for_stray_counts(hands)
    return hands


def _read_block(lines: list[Line]) -> Hand:
    cards = [read_card(word, line.number) for line in lines for word in line.words]
    return Hand(lines[0].number, cards)


def _read_rows(lines: list[Line], runs: bool) -> list[Hand]:
    """Hands along lines, separated by line ends or `/`. A lone name heads the lines below."""
    hands: list[Hand] = []
    under_header, names = False, sum(line.text.count(":") for line in lines)
    if len(lines) > 1 and not (names or runs) and all(map(_is_slashed_cards, lines)):
        raise HandsError(
            lines[0].number, "/ may part cards or hands here; put spaces or commas between cards"
        )
    for line in lines:
        for part, words in zip(line.text.split("/"), line.parts, strict=True):
            if runs and words:
                cards = read_run(words[0], line.number)
            else:
                cards = [read_card(word, line.number) for word in words]
            if ":" in part:
                _check_name(part.partition(":")[0], line.number, alone=names == 1)
            if ":" in part or len(line.parts) > 1:
                under_header = ":" in part and not cards
            elif under_header:
                hands[-1].cards.extend(cards)
                continue
            elif names > 1:
                raise HandsError(
                    line.number, "the other hands have names: name this one, or join it to its hand"
                )
            hands.append(Hand(line.number, cards, part.rpartition(":")[0].strip(" \t\"',;")))
    return hands


def _is_slashed_cards(line: Line) -> bool:
    return len(line.parts) > 1 and all(len(words) == 1 for words in line.parts)


def _check_name(name: str, line: int, alone: bool) -> None:
    """A stray colon must not turn cards into a name. Beside other names, `Jack:` is a name."""
    words = split_words(name)
    if count_cards(words[:2]) == 2 or (alone and count_cards(words) == len(words) == 1):
        raise HandsError(
            line, f"{name.strip()[:30]!r} may be cards or a name; remove the colon, or rename it"
        )
