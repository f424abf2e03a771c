"""Starting a game, from the deck or from given hands."""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import refill_coins, shuffle
from war_env.engine.compiler import compiled, signed
from war_env.engine.record import NO_CARD, NOBODY, RANK_SHIFT, SUIT_SHIFT, Game, Result
from war_env.rules import MAX_PLAYERS


@compiled
def start_game(game: Game, rng: np.uint64, hands: NDArray[np.uint16]) -> None:
    """Clear the table and deal. `hands` comes from `pack_hands`; with no rows, deal the deck."""
    game.rng = rng
    game.battles = game.wars = game.depth = game.pot_size = 0
    game.result = Result.PLAYING
    game.winner = game.taker = NOBODY
    for seat in range(MAX_PLAYERS):
        game.top[seat] = game.end[seat] = game.side[seat] = game.laid_count[seat] = 0
        game.fighting[seat] = False
        game.face_up[seat] = NO_CARD
    if len(hands):
        _take_hands(game, hands)
    else:
        _deal_deck(game)
    for seat in range(MAX_PLAYERS):
        game.owned[seat] = game.end[seat]
    refill_coins(game)


@compiled
def _deal_deck(game: Game) -> None:
    deck, size = game.pot, 0
    for rank in range(2, game.ranks + 3):
        for suit in range(game.suits if rank < game.ranks + 2 else game.jokers):
            deck[size] = rank << RANK_SHIFT | suit << SUIT_SHIFT | size
            size += 1
    shuffle(game, deck, 0, deck, 0, size)
    for seat in range(game.players):
        held = 0
        for place in range(seat, signed(game.cards_dealt), game.players):
            game.pile[seat, held] = deck[place]
            held += 1
        game.end[seat] = held


@compiled
def _take_hands(game: Game, hands: NDArray[np.uint16]) -> None:
    for seat in range(game.players):
        held = 0
        while hands[seat, held] != NO_CARD:
            game.pile[seat, held] = hands[seat, held]
            held += 1
        game.end[seat] = held
