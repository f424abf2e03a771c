"""Cards as they are written."""

import re
from typing import Any, NamedTuple

from war_env.rules import MAX_RANK
from war_env.support.checks import InputError

SUIT_SIGNS = "♠♥♦♣♤♡♢♧"
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_RANKS = {
    **{word: rank for rank, word in enumerate((*_NUMBER_WORDS, "jack", "queen", "king", "ace"), 2)},
    **{letter: rank for rank, letter in enumerate("tjqka", 10)},
    "joker": 15,
}
CARD_WORDS = (*(word for word in _RANKS if len(word) > 1), "spades", "hearts", "diamonds", "clubs")
_CARD = re.compile(
    rf"(?P<before>[{SUIT_SIGNS}]|[shdc](?=[0-9]|.$))?"
    rf"(?:(?P<number>[0-9]{{1,3}}(?:\.[0-9]+)?(?:e\+[0-9]{{1,2}})?)|(?P<name>{'|'.join(_RANKS)}))"
    rf"(?(before)|(?P<after>[shdc{SUIT_SIGNS}])?)"
)
_PLURAL = re.compile("[A-Za-z]{3,}s|[A-Z]{3,}S")  # "Kings" is not the king of spades.
_SUIT_WORD = re.compile(r"(?<=\w) (?:of )?(?:spade|heart|diamond|club)s?\b", re.IGNORECASE)
_LOOSE_SIGN = re.compile(rf"(?<=\w) (?:of )?([{SUIT_SIGNS}])(?!\w)")
_AFTER_SIGN = re.compile(rf"(?<=\w[{SUIT_SIGNS}])(?=\w)")
# The cards of a run are all written alike, which keeps out words such as "Kat" and "that".
_RUN_CARDS = (
    "10|[2-9TJQKA]",
    "10|[2-9tjqka]",
    "(?i:10|[2-9tjqka])[shdcSHDC]",
    "[shdcSHDC](?i:10|[2-9tjqka])",
)


class HandsError(InputError):
    """Text that does not give hands, or that could give them in more than one way.

    Args:
        line: The line at fault, counted from 1.
        cause: What is wrong there and, where that is known, how to fix it.
    """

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
    name: str = ""


def split_words(text: str) -> list[str]:
    """The words of some text, with `Ace of Spades` as one."""
    text = _SUIT_WORD.sub("♠", " ".join(text.split()))
    text = _AFTER_SIGN.sub(" ", _LOOSE_SIGN.sub(r"\1", text))
    if "(" in text:  # With no `(`, `1)` is a line number and not a card.
        text = re.sub("[()]", " ", text)
    return [word for word in re.split(r"[ ,;|\"'\[\]]+", text) if word]


def find_card(word: str, line: int = 0) -> WrittenCard | None:
    match = _CARD.fullmatch(word.lower())
    if match is None or _PLURAL.fullmatch(word):
        return None
    rank = _RANKS[match["name"]] if match["name"] else float(match["number"])
    if rank != int(rank) or not 1 <= rank <= MAX_RANK:
        return None
    suited = bool(match["before"] or match["after"])
    return WrittenCard(int(rank), bool(match["name"]), suited, line)


def count_cards(words: list[str]) -> int:
    return sum(find_card(word) is not None for word in words)


def is_card(cell: str) -> bool:
    words = split_words(cell)
    return len(words) == count_cards(words) == 1


def read_card(word: str, line: int) -> WrittenCard:
    if card := find_card(word, line):
        return card
    shown = repr(word if len(word) <= 30 else word[:30] + "...")
    raise HandsError(
        line,
        f"{shown} is not a card; write A, K, Q, J, T, Joker or a number from 1 to {MAX_RANK}, "
        "and put a colon after a name",
    )


def split_run(word: str) -> list[str]:
    """Split a run: two or more cards with no separator, such as `AT2`. Empty for other words."""
    for card in _RUN_CARDS:
        if len(cards := re.findall(card, word)) > 1 and "".join(cards) == word:
            return cards
    return []


def are_runs(hands: list[list[str]]) -> bool:
    """Whether each hand is one word, and so many words are runs that they cannot be typos."""
    words = [word for hand in hands for word in hand]
    runs = [word for word in words if split_run(word)]
    return (
        all(len(hand) <= 1 for hand in hands)
        and not all(map(str.isdigit, runs))
        and (len(words) == 2 or 2 * len(runs) > len(words))
    )


def read_run(word: str, line: int) -> list[WrittenCard]:
    cards = split_run(word)
    if cards and find_card(word):
        raise HandsError(line, f"{word} may be one card or two; put spaces between all the cards")
    return [read_card(card, line) for card in cards or [word]]


def to_ranks(hands: list[Hand]) -> list[list[int]]:
    cards = [card for hand in hands for card in hand.cards]
    lettered = any(card.lettered for card in cards)
    for card in cards:
        if card.rank == 1 and (card.suited or lettered):
            raise HandsError(card.line, "1 may mean an ace here; for an ace, write A or 14")
    return [[card.rank for card in hand.cards] for hand in hands]
