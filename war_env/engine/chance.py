"""Random numbers, by SplitMix64. A random state is one 64-bit number inside a record."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.engine.compiler import compiled, inlined, unsigned
from war_env.engine.compiler.operations import (
    LANES,
    Lanes,
    from_place,
    load_lanes,
    multiply_wide,
    order_table,
    reorder,
    store_lanes,
)
from war_env.engine.record import Game

_STRIDE = np.uint64(0x9E3779B97F4A7C15)

# The cards that one draw of 64 bits can place: both 12! and 128**4 are less than 2**29.
_FIRST_DRAW, _LATER_DRAWS = 12, 4


@inlined
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def nth_bits(stream: np.uint64, index: int) -> np.uint64:
    """64 random bits from any place in a stream. They also serve as the start of a new stream."""
    # NumPy takes a negative index, which counts back, only by way of its own int64.
    return scramble(stream + np.uint64(np.int64(index)) * _STRIDE)


@inlined
def next_bits(game: Game) -> np.uint64:
    game.rng += _STRIDE
    return scramble(game.rng)


@inlined
def state_that_draws(bits: np.uint64) -> np.uint64:
    """The random state whose `next_bits` are these. It undoes `scramble`, step by step."""
    bits ^= (bits >> np.uint64(31)) ^ (bits >> np.uint64(62))
    bits *= np.uint64(0x319642B2D24D8EC3)
    bits ^= (bits >> np.uint64(27)) ^ (bits >> np.uint64(54))
    bits *= np.uint64(0x96DE1B173F119089)
    return state_before(bits ^ (bits >> np.uint64(30)) ^ (bits >> np.uint64(60)), 1)


@inlined
def state_before(state: np.uint64, draws: int) -> np.uint64:
    return state - np.uint64(draws) * _STRIDE


@inlined
def below(bits: np.uint64, limit: int) -> tuple[int, np.uint64]:
    """A random number below `limit`, and the bits that are left for further numbers.

    While the limits taken from one draw multiply to less than 2**29, the chance of any outcome
    is off by less than one part in 2**35.
    """
    number, rest = multiply_wide(bits, np.uint64(limit))
    return number, rest


@inlined
def shuffle(
    game: Game, source: NDArray[Any], first: int, target: NDArray[Any], start: int, count: int
) -> None:
    """Copy `count` cards from `source[first:]` to `target[start:]`, in a uniformly random order.

    This is the inside-out form of Fisher and Yates's shuffle. It also works in place.
    """
    source, target = from_place(source, first), from_place(target, start)
    bits = next_bits(game)
    target[0] = source[0]
    for place in range(1, _FIRST_DRAW):  # With a constant bound, the loop unrolls.
        if place >= count:
            return
        bits = _insert(bits, source, target, place)
    _shuffle_the_rest(game, source, target, count)


@compiled
def _shuffle_the_rest(game: Game, source: NDArray[Any], target: NDArray[Any], count: int) -> None:
    for group in range(_FIRST_DRAW, count, _LATER_DRAWS):
        bits = next_bits(game)
        for place in range(group, group + _LATER_DRAWS):
            if place >= count:
                return
            bits = _insert(bits, source, target, place)


@inlined
def _insert(bits: np.uint64, source: NDArray[Any], target: NDArray[Any], place: int) -> np.uint64:
    other, bits = below(bits, place + 1)
    card = source[unsigned(place)]
    target[unsigned(place)] = target[unsigned(other)]
    target[unsigned(other)] = card
    return bits


def _orders(places: range) -> Iterator[list[int]]:
    """What `_insert` does at these places, for each number that `below` may give for them all."""
    for others in itertools.product(*(range(place + 1) for place in places)):
        order = list(range(LANES))
        for place, other in zip(places, others, strict=True):
            order[place], order[other] = order[other], order[place]
        yield order


_FIRST_FOUR, _NEXT_TWO, _LAST_TWO = (
    order_table(_orders(places)) for places in (range(1, 4), range(4, 6), range(6, 8))
)


@inlined
def _insert_lanes(
    bits: np.uint64, cards: Lanes, orders: NDArray[np.uint16]
) -> tuple[Lanes, np.uint64]:
    number, bits = below(bits, len(orders))
    return reorder(cards, orders[unsigned(number)]), bits


@inlined
def shuffle_four(game: Game, cards: Lanes) -> Lanes:
    """`shuffle` for the first four lanes."""
    return _insert_lanes(next_bits(game), cards, _FIRST_FOUR)[0]


@inlined
def shuffle_ten(game: Game, source: NDArray[Any], target: NDArray[Any]) -> None:
    """`shuffle` for ten cards."""
    cards, bits = _insert_lanes(next_bits(game), load_lanes(source, 0), _FIRST_FOUR)
    cards, bits = _insert_lanes(bits, cards, _NEXT_TWO)
    cards, bits = _insert_lanes(bits, cards, _LAST_TWO)
    store_lanes(target, 0, cards)
    _insert(_insert(bits, source, target, 8), source, target, 9)


@inlined
def refill_coins(game: Game) -> None:
    game.coins = next_bits(game)
    game.coins_left = 64


@inlined
def toss_coin(game: Game) -> bool:
    if game.coins_left == 0:
        refill_coins(game)
    heads = game.coins & np.uint64(1)
    game.coins >>= np.uint64(1)
    game.coins_left -= 1
    return bool(heads)
