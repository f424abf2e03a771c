"""The `View`s of a whole batch of observations: the fast path of `View.decode`."""

import collections
import functools
import itertools
import math
import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.observations import (
    SEAT_ENTRIES,
    TABLE_ENTRIES,
    ObservationLevel,
    OfSeat,
    OfTable,
    View,
    full_depth,
)
from war_env.rules import Rules

NO_SLOT = -1
"""In an array of last slots, in place of None."""

# For fewer rows, NumPy's calls cost more than they save.
_FEWEST_ROWS = 8
# A prime. The default rules have about 11,000 views that are at all common.
_CACHE_SIZE = 262_139
_NO_KEY = -2


def views_of(
    observations: NDArray[np.float32],
    last_slots: NDArray[np.int8],
    rules: Rules,
    level: ObservationLevel,
) -> list[View]:
    """A view for each of [k, size] observations, with its entry of the [k] `last_slots`."""
    if len(observations) >= _FEWEST_ROWS and level == "table" and (cache := _cache_for(rules)):
        return cache.views_of(observations, last_slots)
    return _new_views(observations, last_slots, rules, level)


class _Cache:
    """Making a view takes ten times as long as a small strategy, and `table` views often repeat.

    A view's key is one number, whose digits are its last slot and its observation's whole numbers.
    The key gives the view's place in an array, where NumPy finds a batch faster than a dict would.
    """

    def __init__(self, rules: Rules, digit_values: NDArray[np.int64]) -> None:
        self._rules, self._digit_values = rules, digit_values
        self._keys = np.full(_CACHE_SIZE, _NO_KEY, np.int64)
        self._views = np.empty(_CACHE_SIZE, object)
        self._lock = threading.Lock()

    def views_of(
        self, observations: NDArray[np.float32], last_slots: NDArray[np.int8]
    ) -> list[View]:
        keys = _whole_numbers(observations, self._rules) @ self._digit_values + last_slots
        places = keys % _CACHE_SIZE
        with self._lock:
            views = self._views.take(places)
            (new,) = (self._keys.take(places) != keys).nonzero()
            if len(new):
                made = _new_views(observations[new], last_slots[new], self._rules, "table")
                views[new] = np.fromiter(made, object)
                self._keys[places[new]] = _NO_KEY  # In case Ctrl-C comes between the next lines.
                self._views[places[new]] = views[new]
                self._keys[places[new]] = keys[new]
        found: list[View] = views.tolist()
        return found


@functools.lru_cache(maxsize=2)
def _cache_for(rules: Rules) -> _Cache | None:
    """None if a key would not fit an int64. With so many players, views seldom repeat."""
    bases = [rules.war_cards + 1, *(int(most) + 1 for most in _full_counts(rules))]
    if math.prod(bases) >= 2**63:
        return None
    return _Cache(rules, np.cumprod(bases[:-1], dtype=np.int64))


@functools.lru_cache(maxsize=2)
def _full_counts(rules: Rules) -> NDArray[np.float32]:
    """For each entry of a `table` observation, the whole number that shows as 1."""
    of_seat = {OfSeat.CARDS: rules.cards_dealt, OfSeat.FACE_UP: rules.top_rank}
    of_table = {
        OfTable.POT: rules.cards_dealt,
        OfTable.DEPTH: full_depth(rules),
        OfTable.LAID: rules.war_cards,
    }
    seat = [of_seat.get(entry, 1) for entry in OfSeat]
    return np.array(seat * rules.players + [of_table.get(entry, 1) for entry in OfTable], "f4")


def _whole_numbers(observations: NDArray[np.float32], rules: Rules) -> NDArray[np.int64]:
    """The counts behind `table` observations."""
    numbers = np.empty(observations.shape, np.int64)
    np.rint(observations * _full_counts(rules), out=numbers, casting="unsafe")
    return numbers


def _new_views(
    observations: NDArray[np.float32],
    last_slots: NDArray[np.int8],
    rules: Rules,
    level: ObservationLevel,
) -> list[View]:
    last_slot = [None if slot == NO_SLOT else slot for slot in last_slots.tolist()]
    if len(observations) < _FEWEST_ROWS:
        pairs = zip(observations, last_slot, strict=True)
        return [View.decode(observation, rules, level, slot) for observation, slot in pairs]

    # A frozen class's `__init__` would take several times as long as filling each field in turn.
    views = list(map(object.__new__, itertools.repeat(View, len(observations))))
    for name, values in (_fields(observations, rules, level) | {"last_slot": last_slot}).items():
        collections.deque(map(getattr(View, name).__set__, views, values), maxlen=0)
    return views


def _fields(
    observations: NDArray[np.float32], rules: Rules, level: ObservationLevel
) -> dict[str, Iterable[Any]]:
    """For each field of a `View` but `last_slot`, its value in each observation."""
    seats_end = SEAT_ENTRIES * rules.players
    slots_start = seats_end + TABLE_ENTRIES
    numbers = _whole_numbers(observations[:, :slots_start], rules).T
    cards, fighting, face_up, took_pot = (numbers[at:seats_end:SEAT_ENTRIES] for at in OfSeat)
    table = numbers[seats_end:]
    fields: dict[str, Iterable[Any]] = {
        "tied_rank": (face_up.max(axis=0) * (table[OfTable.DEPTH] > 0)).tolist(),
        "laid": table[OfTable.LAID].tolist(),
        "cards": cards[0].tolist(),
        "opponent_cards": _tuples(cards[1:]),
        "face_up": face_up[0].tolist(),
        "opponent_face_up": _tuples(face_up[1:]),
        "opponent_fighting": _tuples(fighting[1:] > 0),
        "pot": table[OfTable.POT].tolist(),
        "depth": table[OfTable.DEPTH].tolist(),
        "took_last_pot": (took_pot[0] > 0).tolist(),
        "won_last_war": (table[OfTable.WON_LAST_WAR] > 0).tolist(),
        "lost_last_war": (table[OfTable.LOST_LAST_WAR] > 0).tolist(),
        "expected": itertools.repeat(None),
        "peek": itertools.repeat(None),
    }
    # In float64 these products are exact, even times 10,000, so NumPy rounds as Python does.
    ranks = observations[:, slots_start:].T.astype(np.float64) * rules.top_rank
    if level == "memory":
        fields["expected"] = _laid_only(ranks.round(4), table[OfTable.LAID])
    elif level == "peek":
        fields["peek"] = _laid_only(ranks.round().astype(np.int64), table[OfTable.LAID])
    return fields


def _tuples(columns: NDArray[Any]) -> list[tuple[Any, ...]]:
    """A tuple from each column of an [entries, k] array."""
    return list(zip(*columns.tolist(), strict=True))


def _laid_only(ranks: NDArray[Any], laid: NDArray[np.int64]) -> list[tuple[Any, ...]]:
    """Like `_tuples`, with each tuple cut to the number of cards that were laid."""
    tuples = _tuples(ranks)
    for row in np.flatnonzero(laid < len(ranks)).tolist():
        tuples[row] = tuples[row][: laid[row]]
    return tuples
