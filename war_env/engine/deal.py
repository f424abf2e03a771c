"""Starting a game, from the deck or from given hands."""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import refill_coins, shuffle
from war_env.engine.compiler import compiled, inlined, signed, unsigned
from war_env.engine.compiler.operations import LANES, load_lanes, store_lanes
from war_env.engine.record import NO_CARD, NOBODY, RANK_SHIFT, SUIT_SHIFT, Game, Result
from war_env.rules import MAX_CARDS, MAX_PLAYERS, MAX_SUITS

# For each number of suits, the cards in order. A deck is the start of a row, and then its jokers.
_NUMBERS, _SUITS = np.arange(MAX_CARDS), np.arange(1, MAX_SUITS + 1)[:, None]
_RANK, _SUIT = _NUMBERS // _SUITS + 2, _NUMBERS % _SUITS
_DECKS = (_RANK << RANK_SHIFT | _SUIT << SUIT_SHIFT | _NUMBERS).astype(np.uint16)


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
    deck, size = game.pot, signed(game.ranks) * game.suits
    for place in range(0, size, LANES):
        store_lanes(deck, place, load_lanes(_DECKS[unsigned(game.suits - 1)], place))
    for suit in range(game.jokers):
        deck[size] = game.ranks + 2 << RANK_SHIFT | suit << SUIT_SHIFT | size
        size += 1
    shuffle(game, deck, 0, deck, 0, size)
    if game.players == 2:
        _deal_round(game, 2)
    else:
        _deal_round(game, game.players)


@inlined
def _deal_round(game: Game, players: int) -> None:
    for seat in range(players):
        game.end[seat] = (game.cards_dealt - seat + players - 1) // players
    # A short last round is filled up too, past the piles' ends; the mask keeps it inside `pot`.
    for held in range(signed(game.end[0])):
        for seat in range(players):
            game.pile[seat, held] = game.pot[(held * players + seat) & (MAX_CARDS - 1)]


@compiled
def _take_hands(game: Game, hands: NDArray[np.uint16]) -> None:
    for seat in range(game.players):
        held = 0
        while hands[seat, held] != NO_CARD:
            game.pile[seat, held] = hands[seat, held]
            held += 1
        game.end[seat] = held
