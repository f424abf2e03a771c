"""Machine operations that Numba lacks. This file defines them; `intrinsics.py` compiles them.

Most work on *lanes*: eight cards side by side in a vector register. A *mask* is an int with a
bit for each lane.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

LANES = 8
MOVED = 48  # Cards that `move_to_start` moves: enough for nearly any pile from one deck.

Lanes: TypeAlias = list[int]
Row: TypeAlias = NDArray[Any]


def is_compiled() -> bool:
    """True in compiled code."""
    return False


def signed(number: Any) -> int:
    """As an int64. Numba may make a float of a sum of signed and unsigned numbers."""
    return int(np.int64(number))


def unsigned(index: int) -> int:
    """As a uint64, which spares compiled code the test for Python's negative indices."""
    return int(index)


def multiply_wide(left: np.uint64, right: np.uint64) -> tuple[int, np.uint64]:
    """The high and the low 64 bits of a product."""
    high, low = divmod(int(left) * int(right), 2**64)
    return high, np.uint64(low)


def trailing_zeros(bits: int) -> int:
    """The place of the lowest set bit."""
    return int(bits & -bits).bit_length() - 1


def count_bits(bits: int) -> int:
    """The number of set bits."""
    return int(bits).bit_count()


def from_place(row: Row, start: int) -> Row:
    """The rest of a row, for a `start` within it, without the cost of a general slice."""
    return row[start:]


def prefetch(row: Row, index: int) -> None:
    """Start to bring `row[index]` into the cache. Any index is safe, and nothing changes."""


def load_lanes(row: Row, start: int) -> Lanes:
    return [row[start + lane] for lane in range(LANES)]


def store_lanes(row: Row, start: int, cards: Lanes) -> None:
    row[start : start + LANES] = cards


def move_to_start(row: Row, start: int) -> None:
    """Move the MOVED cards from `row[start]` on to the start of the row."""
    row[:MOVED] = [row[start + place] for place in range(MOVED)]


def order_table(orders: Iterable[Sequence[int]]) -> NDArray[np.uint16]:
    """A row for `reorder` from each list of lanes. The lanes beyond a list stay where they are."""
    lanes = np.array([[*order, *range(len(order), LANES)] for order in orders], np.uint8)
    return np.dstack([2 * lanes, 2 * lanes + 1]).view(np.uint16)[..., 0].copy()


def reorder(cards: Lanes, order: NDArray[np.uint16]) -> Lanes:
    """The lanes in another order: a row of an `order_table`, which names their bytes."""
    return [cards[first_byte // 2] for first_byte in order.tobytes()[::2]]


def exceeds(left: Lanes, right: Lanes, shift: int) -> int:
    """The mask of the lanes in which `left` is higher, once both have lost `shift` low bits."""
    return sum((left[lane] >> shift > right[lane] >> shift) << lane for lane in range(LANES))


def blend(mask: int, where_set: Lanes, elsewhere: Lanes) -> Lanes:
    """Lanes from `where_set` or from `elsewhere`, by the mask."""
    return [where_set[lane] if mask >> lane & 1 else elsewhere[lane] for lane in range(LANES)]


def store_pairs(row: Row, start: int, first: Lanes, second: Lanes, order: np.uint64) -> None:
    """Write `first[lane], second[lane]` from `row[start]` on, for the lane in each byte of `order`.

    That is always 2 * LANES cards.
    """
    for place, lane in enumerate(int(order).to_bytes(LANES, "little")):
        row[start + 2 * place], row[start + 2 * place + 1] = first[lane], second[lane]
