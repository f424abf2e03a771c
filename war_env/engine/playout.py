"""Whole games in which every fighter chooses at random."""

import numpy as np

from war_env.engine.chance import below, nth_bits
from war_env.engine.compiler import inlined, signed
from war_env.engine.fast_battles import last_two_seats, plain_battles
from war_env.engine.fast_wars import fast_flip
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
        left, right = last_two_seats(game, players)
        if game.depth > 0:
            choose_at_random(game, players, key)
        elif left != NOBODY:
            plain_battles(game, left, right)
        fast_flip(game, players, left, right)
