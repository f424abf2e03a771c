"""Hands that begin with a count of their cards. A count looks just like a card."""

import re

from war_env.hands.cards import Hand, HandsError, WrittenCard, find_card
from war_env.hands.lines import Line
from war_env.rules import MAX_PLAYERS

_JOKER = 15
_Words = list[list[str]]


def read_counted(lines: list[Line], plain: _Words) -> list[Hand] | None:
    """The hands, or None if there are no counts. `plain` is the reading with no counts."""
    first = _number(lines[0].words[0]) if lines else None
    if first is None:
        return None
    counted = _parse_counted(lines)
    under_total = _parse_counted(lines[1:]) if len(lines[0].words) == 1 else None
    if under_total and first == sum(len(hand.cards) for hand in under_total):
        if counted and all(len(line.words) == 1 for line in lines):
            raise _ambiguous(lines[0].number, _ranks(under_total), _ranks(counted), "with no total")
        return under_total
    if counted and (
        _counts_are_obvious(counted)
        or _counts_alternate(plain)
        or not 2 <= len(plain) <= MAX_PLAYERS
    ):
        return counted
    if counted:
        raise _ambiguous(lines[0].number, _ranks(counted), plain)
    if under_total and len(plain) > 2:
        raise _ambiguous(lines[0].number, _ranks(under_total), plain)
    if not all(find_card(word) or _number(word) for words in plain for word in words):
        return None  # An error about the typo is more useful.
    if guess := _guess_hands(first, plain):
        raise _ambiguous(lines[0].number, guess, plain)
    return None


def check_for_stray_counts(hands: list[Hand]) -> None:
    """Among cards with suits, a bare number on top of each hand, or above them all, is a count."""
    cards = [card for hand in hands for card in hand.cards]
    bare = [card for card in cards if not _is_suited(card)]
    if not 0 < len(bare) < len(cards) or len(hands) < 2 or any(card.lettered for card in bare):
        return
    on_each = bare == [card for hand in hands for card in hand.cards[:1]]
    if on_each or (bare == cards[:1] and cards[0].line < cards[1].line):
        rest = [Hand(hand.line, [*filter(_is_suited, hand.cards)]) for hand in hands]
        raise _ambiguous(cards[0].line, _ranks(rest), _ranks(hands))


def _number(word: str) -> int | None:
    match = re.fullmatch(r"([0-9]{1,3})(?:\.0+)?", word)
    return int(match[1]) if match else None


def _parse_counted(lines: list[Line]) -> list[Hand] | None:
    """Read each hand as a count at a line's start, then that many cards. None if that fails."""
    hands: list[Hand] = []
    missing, aligned = 0, True
    for line in lines:
        words = line.words
        if not missing:
            if (count := _number(words[0])) is None:
                return None
            hands.append(Hand(line.number, []))
            missing, words = count, words[1:]
            aligned &= len(words) in (0, count)
        for word in words:
            if not missing or (card := find_card(word, line.number)) is None:
                return None
            hands[-1].cards.append(card)
            missing -= 1
    # Numbers often add up by chance, so line ends and blank lines must agree with them too.
    if all(len(line.words) == 1 for line in lines):
        blanks = [line.number for line in lines[1:] if line.after_blank]
        aligned = len(blanks) in (0, len(lines) - 1) or blanks == [hand.line for hand in hands[1:]]
    if missing or not hands:
        return None
    if len(hands) == 1:
        return hands if all(map(_is_suited, hands[0].cards)) else None
    return hands if aligned or _counts_are_obvious(hands) else None


def _is_suited(card: WrittenCard) -> bool:
    return card.suited or (card.lettered and card.rank == _JOKER)


def _counts_are_obvious(counted: list[Hand]) -> bool:
    """Whether only the counts lack a suit, or some count is too high to be a card."""
    cards = [card for hand in counted for card in hand.cards]
    longest = max(len(hand.cards) for hand in counted)
    return all(map(_is_suited, cards)) or longest > max(_JOKER, *(card.rank for card in cards))


def _counts_alternate(plain: _Words) -> bool:
    """Whether lone numbers alternate with lines of cards."""
    return (
        len(plain) >= 4
        and len(plain) % 2 == 0
        and all(len(words) == 1 and _number(words[0]) is not None for words in plain[::2])
        and any(len(words) > 1 for words in plain[1::2])
    )


def _guess_hands(first: int, plain: _Words) -> _Words | None:
    """The likely hands, where numbers look like counts but fit no supported form."""
    head, *rest = plain
    if not rest:
        return None
    tops = [_number(words[0]) or 0 for words in plain]
    if all(
        top > _JOKER and abs(top - len(words)) < 4 for top, words in zip(tops, plain, strict=True)
    ):
        return [words[1:] for words in plain]
    if first > _JOKER and first == sum(map(len, plain)) - 1:
        return [head[1:], *rest]
    sizes = [len(words) for words in rest]
    if len(rest) < 2 or max(sizes) < 2:
        return None
    if len(head) > 1:  # 3 3, above two hands of three cards.
        return rest if [*map(_number, head)] == sizes != [len(head)] * len(head) else None
    if _counts_alternate(plain) and any(
        _number(count) == len(cards) for [count], cards in zip(plain[::2], rest[::2], strict=True)
    ):
        return rest[::2]
    if all(tops) and first in (sum(tops[1:]), sum(sizes) - len(rest)):
        return [words[1:] for words in rest]
    return rest if first in (sum(sizes), len(rest)) or {first} == {*sizes} else None


def _ranks(hands: list[Hand]) -> _Words:
    return [[str(card.rank) for card in hand.cards] for hand in hands]


def _show(hands: _Words) -> str:
    shown = [" ".join(words[:6]) + (" ..." if words[6:] else "") for words in hands if words]
    return repr(" / ".join(shown)[:200])


def _ambiguous(line: int, counted: _Words, other: _Words, how: str = "as cards") -> HandsError:
    return HandsError(
        line,
        f"the leading numbers may be counts or cards: as counts they give {_show(counted)}, "
        f"and {how} they give {_show(other)}; leave out any counts, and write the hands on one "
        "line with / between them, giving a suit to every card or to none",
    )
