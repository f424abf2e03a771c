"""Given hands: checking them, and turning their ranks into the engine's cards."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.engine.record import RANK_SHIFT, SUIT_SHIFT
from war_env.rules import MAX_CARDS, MAX_RANK
from war_env.support.checks import InputError, whole_number

Hands = Sequence[Sequence[int]]


def check_hands(hands: Any, players: int, top_rank: int = MAX_RANK) -> list[list[int]]:
    """Return `hands` as lists of ranks, top card first, or raise."""
    if not _is_list(hands) or not all(_is_list(hand) for hand in hands):
        raise TypeError(f"hands must be a list of ranks for each player, not {hands!r}")
    if len(hands) != players:
        raise InputError(f"hands holds {len(hands)} hands, but the rules have players={players}")
    total = sum(len(hand) for hand in hands)
    if total > MAX_CARDS:
        raise InputError(f"hands holds {total} cards; the most is {MAX_CARDS}")
    for seat, hand in enumerate(hands):
        if len(hand) == 0:
            raise InputError(f"hands[{seat}] is empty; every player needs a card")
    return [
        [whole_number(f"a rank in hands[{seat}]", rank, 1, top_rank) for rank in hand]
        for seat, hand in enumerate(hands)
    ]


def _is_list(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def pack_hands(hands: Hands) -> NDArray[np.uint16]:
    """Checked hands as cards, [players, MAX_CARDS + 1], each row ended by 0.

    The copies of a rank take the four suits in turn.
    """
    packed = np.zeros((len(hands), MAX_CARDS + 1), np.uint16)
    copies: Counter[int] = Counter()
    for seat, hand in enumerate(hands):
        for place, rank in enumerate(hand):
            suit = copies[rank] % 4
            packed[seat, place] = rank << RANK_SHIFT | suit << SUIT_SHIFT | copies.total()
            copies[rank] += 1
    return packed


# Passed in place of hands to have the deck dealt.
NO_HANDS = pack_hands([])
