"""What `simulation.py` calls: whole games of a stream, and their deals."""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import nth_bits
from war_env.engine.compiler import BATTLES_PER_CALL, kernel, signed
from war_env.engine.deal import start_game
from war_env.engine.playout import play_out
from war_env.engine.record import Game, Result, rank_of


@kernel("simulations")
def play_games(
    table: NDArray[np.void],
    stream: np.uint64,
    first: int,
    hands: NDArray[np.uint16],
    winner: NDArray[np.int8],
    unfinished: NDArray[np.bool_],
    battles: NDArray[np.int32],
    wars: NDArray[np.int32],
) -> int:
    """Play the stream's games from number `first` on, in `table[0]`. Return how many were done."""
    game: Game = table[0]
    work = 0
    for index in range(len(winner)):
        key = nth_bits(stream, first + index)
        start_game(game, key, hands)
        if game.players == 2:
            play_out(game, 2, key)
        else:
            play_out(game, signed(game.players), key)
        winner[index] = game.winner
        unfinished[index] = game.result == Result.UNFINISHED
        battles[index] = game.battles
        wars[index] = game.wars
        work += game.battles
        if work > BATTLES_PER_CALL:
            return index + 1
    return len(winner)


@kernel("reading deals")
def read_deals(
    table: NDArray[np.void],
    stream: np.uint64,
    first: int,
    no_hands: NDArray[np.uint16],
    aces: NDArray[np.int64],
    totals: NDArray[np.int64],
) -> None:
    """Deal the stream's games again, as `play_games` does, and add up `player_0`'s hand."""
    game: Game = table[0]
    for index in range(len(aces)):
        start_game(game, nth_bits(stream, first + index), no_hands)
        for place in range(signed(game.end[0])):
            rank = rank_of(game.pile[0, place])
            aces[index] += rank == game.ranks + 1
            totals[index] += rank
