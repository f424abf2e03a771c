"""An episode: a game, how it is stepped and scored, and what the players noted of it."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from war_env.engine.compiler import inlined
from war_env.engine.record import GAME
from war_env.rules import MAX_CARDS, MAX_PLAYERS

# A record of dtype EPISODE.
Episode: TypeAlias = Any


class Level(IntEnum):
    TABLE = 0
    MEMORY = 1
    PEEK = 2


class LastWar(IntEnum):
    UNDECIDED = 0  # There was none, or it tied again.
    WON = 1
    LOST = 2


# In place of an action, to have it drawn at random; in place of a seat, likewise.
AT_RANDOM = -1

EPISODE = np.dtype(
    [
        ("stream", np.uint64),  # Gives the key of each deal.
        ("deals", np.int64),  # The number of the next deal in the stream; in a match, of this one.
        ("key", np.uint64),
        ("rank_scale", np.float64),
        ("card_scale", np.float64),
        ("depth_scale", np.float64),
        ("slot_scale", np.float64),
        ("peek_rate", np.float64),
        ("live", np.bool_),  # False from the step that ends a game until the next deal.
        ("by_flip", np.bool_),
        ("counting", np.bool_),  # Whether `estimate` is kept up.
        ("cards_reward", np.bool_),
        ("wanted_seat", np.int8),
        ("seat", np.int8),
        ("total_cards", np.int16),
        ("last_war", np.int8, (MAX_PLAYERS,)),
        ("rewarded", np.int16, (MAX_PLAYERS,)),  # The cards owned at the last reward.
        ("game", GAME),
        ("estimate", np.int32, (MAX_CARDS,)),  # By the card's number; see memory.py.
    ],
    align=True,
)


@inlined
def seat_of(episode: Episode, role: int) -> int:
    seat: int = episode.seat + role
    return seat - episode.game.players if seat >= episode.game.players else seat
