"""What an observation holds, by name, and the `View` that a plain function gets."""

import itertools
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from war_env.rules import Rules, as_rules
from war_env.support.checks import InputError, one_of

ObservationLevel = Literal["table", "memory", "peek"]
"""How much a player sees: the table, a card counter's estimates too, or the laid cards too."""
OBSERVATION_LEVELS: tuple[ObservationLevel, ...] = get_args(ObservationLevel)


class Level(IntEnum):
    """Indices into OBSERVATION_LEVELS, from the least information to the most."""

    TABLE = 0
    MEMORY = 1
    PEEK = 2


# An observation holds the `OfSeat` entries for each seat, starting with the observer's, then the
# `OfTable` entries. The levels `memory` and `peek` add an entry for each slot.
class OfSeat(IntEnum):
    CARDS = 0
    FIGHTING = 1
    FACE_UP = 2
    TOOK_POT = 3


class OfTable(IntEnum):
    POT = 0
    DEPTH = 1
    LAID = 2
    WON_LAST_WAR = 3
    LOST_LAST_WAR = 4


SEAT_ENTRIES, TABLE_ENTRIES = len(OfSeat), len(OfTable)
_OF_SLOT = {"memory": "expected", "peek": "peek"}


def observation_names(rules: Rules | str, level: ObservationLevel = "table") -> tuple[str, ...]:
    """The name of each entry of an observation.

    Seats are counted from the observer's: `cards_0` is the observer's share of the cards.

    Args:
        rules: A `Rules`, or a preset's name. They set the numbers of seats and slots.
        level: The observation level: "table", "memory" or "peek".
    """
    rules = as_rules(rules)
    names = [f"{entry.name.lower()}_{turn}" for turn in range(rules.players) for entry in OfSeat]
    names += [entry.name.lower() for entry in OfTable]
    if one_of("observation_level", level, OBSERVATION_LEVELS) in _OF_SLOT:
        names += [f"{_OF_SLOT[level]}_{slot}" for slot in range(rules.war_cards)]
    return tuple(names)


def full_depth(rules: Rules) -> int:
    """The depth that shows as 1: the most wars that two equal piles can fight in one battle."""
    return rules.cards_dealt // (2 * rules.war_cards) + 1


@dataclass(frozen=True, slots=True)
class View:
    """One observation in whole numbers: what a plain function gets when it must choose a slot.

    Attributes:
        tied_rank: The rank that started this war; 0 outside a war.
        laid: The number of your face-down cards, and so of the slots to choose from.
        cards: Your cards, those on the table included.
        opponent_cards: The same for each other player, from your left.
        face_up: Your face-up rank; 0 for none.
        opponent_face_up: The same for each other player.
        opponent_fighting: For each other player, whether they are in this war.
        pot: All the cards on the table.
        depth: 1 in a war, 2 in a double war, and so on.
        took_last_pot: Whether you won the last battle.
        won_last_war: Whether you won your last war.
        lost_last_war: Whether you lost it. Both are false before the first, or if it tied again.
        expected: At the level "memory", a card counter's estimate of the rank in each slot.
        peek: At the level "peek", the rank in each slot.
        last_slot: The slot that you chose in your last war; None before the first.
    """

    tied_rank: int
    laid: int
    cards: int
    opponent_cards: tuple[int, ...]
    face_up: int
    opponent_face_up: tuple[int, ...]
    opponent_fighting: tuple[bool, ...]
    pot: int
    depth: int
    took_last_pot: bool
    won_last_war: bool
    lost_last_war: bool
    expected: tuple[float, ...] | None = None
    peek: tuple[int, ...] | None = None
    last_slot: int | None = None

    @classmethod
    def decode(
        cls,
        observation: NDArray[np.float32],
        rules: Rules | str,
        level: ObservationLevel = "table",
        last_slot: int | None = None,
    ) -> "View":
        """Read one `observation` that was made under these `rules`, at this `level`.

        Observations do not hold `last_slot`, so the argument is copied into the view.
        """
        rules = as_rules(rules)
        seats_end = SEAT_ENTRIES * rules.players
        slots_start = seats_end + TABLE_ENTRIES
        size = slots_start + (0 if level == "table" else rules.war_cards)
        if np.shape(observation) != (size,):
            raise InputError(
                f"a {level} observation under these rules has shape ({size},), "
                f"not {np.shape(observation)}"
            )
        values = np.asarray(observation).tolist()
        seats, table = values[:seats_end], values[seats_end:slots_start]
        dealt, top = rules.cards_dealt, rules.top_rank
        cards = [round(share * dealt) for share in seats[OfSeat.CARDS :: SEAT_ENTRIES]]
        face_up = [round(rank * top) for rank in seats[OfSeat.FACE_UP :: SEAT_ENTRIES]]
        laid = round(table[OfTable.LAID] * rules.war_cards)
        slots = [rank * top for rank in values[slots_start : slots_start + laid]]
        return cls(
            tied_rank=max(face_up) if table[OfTable.DEPTH] else 0,
            laid=laid,
            cards=cards[0],
            opponent_cards=tuple(cards[1:]),
            face_up=face_up[0],
            opponent_face_up=tuple(face_up[1:]),
            opponent_fighting=tuple(
                map(bool, seats[SEAT_ENTRIES + OfSeat.FIGHTING :: SEAT_ENTRIES])
            ),
            pot=round(table[OfTable.POT] * dealt),
            depth=round(table[OfTable.DEPTH] * full_depth(rules)),
            took_last_pot=bool(seats[OfSeat.TOOK_POT]),
            won_last_war=bool(table[OfTable.WON_LAST_WAR]),
            lost_last_war=bool(table[OfTable.LOST_LAST_WAR]),
            expected=tuple(round(rank, 4) for rank in slots) if level == "memory" else None,
            peek=tuple(map(round, slots)) if level == "peek" else None,
            last_slot=last_slot,
        )


def _restore(view: View, state: list[object]) -> None:
    """A pickle of format 1 has no `last_slot`."""
    for name, value in itertools.zip_longest(View.__slots__, state):
        object.__setattr__(view, name, value)


View.__setstate__ = _restore  # type: ignore[attr-defined]  # `dataclass` would replace a method.
