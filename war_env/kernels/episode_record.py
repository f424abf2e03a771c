"""An episode: a game, how it is stepped and scored, and what the players noted of it."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from war_env.engine.compiler import inlined, signed
from war_env.engine.compiler.operations import prefetch
from war_env.engine.record import GAME
from war_env.rules import MAX_CARDS, MAX_PLAYERS

# A record of dtype EPISODE.
Episode: TypeAlias = Any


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
        ("peek_rate", np.float64),
        ("full_rank", np.uint8),  # What shows as 1 in an observation.
        ("full_depth", np.uint8),
        ("live", np.bool_),  # False from the step that ends a game until the next deal.
        ("by_flip", np.bool_),
        ("counting", np.bool_),  # Whether `estimate` is kept up.
        ("cards_reward", np.bool_),
        ("wanted_seat", np.int8),
        ("seat", np.int8),
        ("total_cards", np.uint8),
        ("last_war", np.int8, (MAX_PLAYERS,)),
        ("rewarded", np.uint8, (MAX_PLAYERS,)),  # The cards owned at the last reward.
        ("game", GAME),
        ("estimate", np.int32, (MAX_CARDS,)),  # By the card's number; see counting.py.
    ],
    align=True,
)

CACHE_LINE = 64
# A batch is stepped in blocks of so many rows, in three passes: `start_step`, `finish_step`, and
# the observations. A pass is short, so the processor overlaps its games, and it reads nothing that
# has only just been written.
BLOCK = 16


@inlined
def seat_of(episode: Episode, role: int, players: int) -> int:
    seat = signed(episode.seat) + role
    if players == 2:
        return seat & 1
    # The mask changes nothing, but tells the compiler that this is a safe index.
    return (seat - players if seat >= players else seat) & (MAX_PLAYERS - 1)


# A batch is too big for the cache, so each pass prefetches a part of each game in the next block.
# All the parts at once would be more loads than the processor can have under way.
@inlined
def prefetch_table(episode: Episode) -> None:
    prefetch(episode.last_war, 0)
    prefetch(episode.game.top, 0)
    prefetch(episode.game.face_up, 0)
    prefetch(episode.game.laid[1], 0)


@inlined
def prefetch_piles(episode: Episode, players: int) -> None:
    for seat in range(players):
        for line in range(3):
            prefetch(episode.game.pile[seat], line * CACHE_LINE // 2)


@inlined
def prefetch_pot(episode: Episode, counting: bool) -> None:
    prefetch(episode.game.pot, 0)
    prefetch(episode.game.staked_by, 0)
    if counting:
        for line in range(4):
            prefetch(episode.estimate, line * CACHE_LINE // 4)
