"""One written card."""

import re
from typing import Any, NamedTuple

from war_env._support.checks import InputError
from war_env.rules import MAX_RANK

SUIT_SIGNS = "♠♥♦♣♤♡♢♧"
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_RANKS = {
    **{word: rank for rank, word in enumerate((*_NUMBER_WORDS, "jack", "queen", "king", "ace"), 2)},
    **{letter: rank for rank, letter in enumerate("tjqka", 10)},
    "joker": 15,
}
_CARD = re.compile(
    rf"(?P<before>[{SUIT_SIGNS}])?"
    rf"(?:(?P<number>[0-9]{{1,3}}(?:\.[0-9]+)?(?:e\+[0-9]{{1,2}})?)|(?P<name>{'|'.join(_RANKS)}))"
    rf"(?(before)|(?P<after>[shdc{SUIT_SIGNS}])?)"
)
_SUIT_WORD = re.compile(r"(?<=\w) (?:of )?(?:spade|heart|diamond|club)s?\b", re.IGNORECASE)
_LOOSE_SIGN = re.compile(rf"(?<=\w) (?:of )?([{SUIT_SIGNS}])(?!\w)")
_RUN_TOGETHER = re.compile(rf"(?<=\w[{SUIT_SIGNS}])(?=\w)")


class HandsError(InputError):
    """Text that does not give hands. `line` counts from 1."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line, self.cause = line, cause

    def __reduce__(self) -> tuple[Any, ...]:
        return HandsError, (self.line, self.cause)


class WrittenCard(NamedTuple):
    rank: int
    lettered: bool
    suited: bool
    line: int


class Hand(NamedTuple):
    line: int
    cards: list[WrittenCard]


def split_words(text: str) -> list[str]:
    """The words of some text, with `Ace of Spades` as one."""
    text = _SUIT_WORD.sub("♠", " ".join(text.split()))
    text = _RUN_TOGETHER.sub(" ", _LOOSE_SIGN.sub(r"\1", text))
    if "(" in text:  # Without it, `1)` is the number of a line and not a card.
        text = re.sub("[()]", " ", text)
    return [word for word in re.split(r"[ ,;|\"'\[\]]+", text) if word]


def find_card(word: str, line: int = 0) -> WrittenCard | None:
    match = _CARD.fullmatch(word.lower())
    if match is None:
        return None
    rank = _RANKS[match["name"]] if match["name"] else float(match["number"])
    if rank != int(rank) or not 1 <= rank <= MAX_RANK:
        return None
    suited = bool(match["before"] or match["after"])
    return WrittenCard(int(rank), bool(match["name"]), suited, line)


def read_card(word: str, line: int) -> WrittenCard:
    if card := find_card(word, line):
        return card
    shown = repr(word if len(word) <= 30 else word[:30] + "...")
    raise HandsError(
        line,
        f"{shown} is not a card; write A, K, Q, J, T, Joker or a number from 1 to {MAX_RANK}, "
        "and put a colon after a name",
    )


def to_ranks(hands: list[Hand]) -> list[list[int]]:
    cards = [card for hand in hands for card in hand.cards]
    lettered = any(card.lettered for card in cards)
    for card in cards:
        if card.rank == 1 and (card.suited or lettered):
            raise HandsError(card.line, "1 may mean an ace here; for an ace, write A or 14")
    return [[card.rank for card in hand.cards] for hand in hands]
