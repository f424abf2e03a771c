"""Whole games in which every fighter chooses at random."""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.battle import flip
from war_env.engine.chance import below, nth_bits
from war_env.engine.compiler import BATTLES_PER_CALL, inlined, kernel, signed
from war_env.engine.deal import start_game
from war_env.engine.fast_path import last_two_seats, plain_battles
from war_env.engine.record import NOBODY, Game, Result


@inlined
def choose_at_random(game: Game, players: int, key: np.uint64) -> None:
    """Choose for every seat. The choices depend on the game's key, but not on its own chance."""
    bits = nth_bits(~key, game.wars)
    for seat in range(players):
        game.choice[seat], bits = below(bits, signed(game.war_cards))


@inlined
def play_out(game: Game, players: int, key: np.uint64) -> None:
    while game.result == Result.PLAYING:
        if game.depth > 0:
            choose_at_random(game, players, key)
        else:
            left, right = last_two_seats(game, players)
            if left != NOBODY:
                plain_battles(game, left, right)
        flip(game, players)


@kernel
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
