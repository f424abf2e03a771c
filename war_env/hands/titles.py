"""Telling a title from a hand with a typo."""

import difflib
import re

from war_env.hands.cards import CARD_WORDS, are_runs, count_cards, find_card, split_run, split_words
from war_env.hands.lines import DATE, Line, OnSkip
from war_env.rules import MAX_CARDS

# Three letters, one Chinese, Japanese or Korean character, a date, or an underline.
_PROSE = re.compile(rf"[^\W\d_]{{3}}|[\u3040-\ud7a3]|{DATE}|[-=*_~]{{3}}")
# A mistyped card with a suit, and what programs write for a missing card.
_NOT_PROSE = re.compile(r"[AKQJT][AKQJTSHDC]{2}|(?i:nan|none|null)")
_SETTING = re.compile(
    r"\W*(?:number of )?(?:players|hands|cards|seed|game|round|deal|lesson|year) *: *[0-9]+\W*$",
    re.IGNORECASE,
)


def has_prose(words: list[str]) -> bool:
    """Whether any word is too unlike a card to be a mistyped one."""
    return any(
        _PROSE.search(word)
        and not (find_card(word) or split_run(word) or _NOT_PROSE.fullmatch(word))
        and not _is_misspelt(word.lower())
        for word in words
    )


def _is_misspelt(word: str) -> bool:
    """True of `quen` and `kign`, but not of `queens`."""
    alike = [name for name in CARD_WORDS if name[0] == word[0]]
    if any(word.rstrip("s") == name.rstrip("s") for name in alike):
        return False
    swapped = any(sorted(word) == sorted(name) for name in alike)
    return swapped or bool(difflib.get_close_matches(word, alike, cutoff=0.8))


def looks_like_title(words: list[str]) -> bool:
    return 2 * count_cards(words) <= len(words) and has_prose(words)


def is_title(line: Line, below: list[Line]) -> bool:
    if _SETTING.match(line.text):
        return True
    cards = [word for part in line.parts for word in split_words(" ".join(part).replace(":", " "))]
    runs_below = are_runs([part for row in below for part in row.parts])
    if runs_below and len(cards) == 1 and _is_mistyped_run(cards[0][: 3 * MAX_CARDS]):
        return False
    if ":" not in line.text:
        return looks_like_title(line.words)
    named = line.text.count(":") > 1 or any(":" in row.text for row in below)
    if cards and (named or 0 < count_cards(cards) < len(cards)):
        # A name is prose too, so judge by the words after the colon.
        return has_prose(cards) and looks_like_title(cards if named else line.words)
    if named and below and (":" not in below[0].text or _stem(line) == _stem(below[0])):
        return False  # A player's name, with cards under it or with none.
    return looks_like_title(line.words)


def _is_mistyped_run(word: str) -> bool:
    """Whether the word begins or ends with a run, or is cards except for a character or two."""
    return bool(split_run(word[:4]) or split_run(word[-4:])) or any(
        find_card(word[:at] + word[at + 1 :]) or split_run(word[:at] + word[at + width :])
        for at in range(len(word))
        for width in (1, 2)
    )


def _stem(line: Line) -> str:
    """What `Player 1:` and `Player 2:` share."""
    return line.text.partition(":")[0].strip(" 0123456789")


def skip_title(line: Line, on_skip: OnSkip) -> None:
    on_skip(line.number, f"skipped {line.text.strip()[:60]!r} as a title")
