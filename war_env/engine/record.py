"""A game as one NumPy record, so that a batch is an array and a copy is the same game."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from war_env.engine.compiler import inlined, signed
from war_env.rules import CHOICES, MAX_CARDS, MAX_PLAYERS, MAX_WAR_CARDS, Rules

# A record of dtype GAME. Compiled code reads its fields as attributes.
Game: TypeAlias = Any


# These follow the order of the values in `rules.CHOICES`.
class Flip(IntEnum):
    MIXED = 0
    IN_ORDER = 1
    LAST = 2


class Pickup(IntEnum):
    SHUFFLED = 0
    WINNER_FIRST = 1
    WINNER_LAST = 2
    SEAT_ORDER = 3
    HIGH_FIRST = 4
    RESHUFFLE = 5


class ShortWar(IntEnum):
    LAST_CARD = 0
    LOSE = 1
    DRAW = 2


class Result(IntEnum):
    PLAYING = 0
    WIN = 1
    DRAW = 2
    UNFINISHED = 3


NOBODY = -1

# A card is 16 bits: its rank, its suit, and a number that no other card in the game has.
RANK_SHIFT = 10
SUIT_SHIFT = 7
NO_CARD = 0

# A pile drifts along its row as cards are drawn and won. It is slid back before it gains cards if
# it has drifted past MAX_DRIFT, and before each run of at most MAX_RUN plain battles. So it never
# ends beyond MAX_DRIFT + MAX_CARDS, and the rest of the row is for lanes that reach past its end.
MAX_DRIFT = 80
MAX_RUN = 64
PILE_ROW = MAX_DRIFT + MAX_CARDS + 16

_SEATS = (MAX_PLAYERS,)

# The fields that every battle touches come first, to share cache lines. Fields that serve as
# indices are unsigned, which is faster; read them through `signed` before mixing them with other
# numbers, or Numba may settle on a float.
GAME = np.dtype(
    [
        ("rng", np.uint64),
        ("coins", np.uint64),  # Spare random bits, one for each pot of two cards.
        ("battles", np.int32),
        ("wars", np.int32),
        ("max_battles", np.int32),
        ("players", np.int8),
        ("ranks", np.int8),
        ("suits", np.int8),
        ("jokers", np.int8),
        ("cards_dealt", np.uint8),
        ("war_cards", np.uint8),
        ("war_flip", np.int8),
        ("pickup", np.int8),
        ("short_war", np.int8),
        ("all_fight", np.bool_),
        ("coins_left", np.int8),
        ("result", np.int8),
        ("winner", np.int8),
        ("taker", np.int8),  # Who took the last pot.
        ("depth", np.int8),  # The wars in this battle. Above 0, laid cards await a choice.
        ("pot_size", np.uint8),  # Between battles, `pot` still holds the last one.
        ("top", np.uint8, _SEATS),  # A seat holds pile[seat, top:end].
        ("end", np.uint8, _SEATS),
        ("side", np.uint8, _SEATS),  # So many of those, at the end, are the side pile.
        ("owned", np.uint8, _SEATS),  # Cards held, staked and laid.
        ("fighting", np.int8, _SEATS),
        ("laid_count", np.uint8, _SEATS),
        ("choice", np.uint8, _SEATS),  # The actions for the next flip.
        ("face_up", np.uint16, _SEATS),  # The cards of the latest flip.
        ("laid", np.uint16, (MAX_PLAYERS, MAX_WAR_CARDS)),
        ("_padding", np.uint8, (12,)),  # The rest begins on a cache line.
        ("pot", np.uint16, (MAX_CARDS,)),  # All stakes, in the order they were put down.
        ("staked_by", np.int8, (MAX_CARDS,)),
        ("pile", np.uint16, (MAX_PLAYERS, PILE_ROW)),
    ],
    align=True,
)


def write_rules(games: NDArray[np.void], rules: Rules) -> None:
    """Set the rules of an array of GAME records."""
    for name in ("players", "ranks", "suits", "jokers", "cards_dealt", "war_cards", "max_battles"):
        games[name] = getattr(rules, name)
    for name in ("war_flip", "pickup", "short_war"):
        games[name] = CHOICES[name].index(getattr(rules, name))
    games["all_fight"] = rules.war_players == "all"


def new_games(rules: Rules, count: int) -> NDArray[np.void]:
    """Games that are ready to be dealt."""
    games = np.zeros(count, GAME)
    write_rules(games, rules)
    return games


@inlined
def rank_of(card: int) -> int:
    return signed(card) >> RANK_SHIFT


@inlined
def number_of(card: int) -> int:
    """The card's own number, below MAX_CARDS."""
    return signed(card) & (MAX_CARDS - 1)
