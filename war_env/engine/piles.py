"""Moving cards: from piles to the pot, and from the pot back under a pile."""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import shuffle, toss_coin
from war_env.engine.compiler import compiled, inlined, signed
from war_env.engine.compiler.operations import LANES, MOVED, load_lanes, move_to_start, store_lanes
from war_env.engine.record import MAX_DRIFT, PILE_ROW, Game, Pickup, rank_of


@inlined
def cards_held(game: Game, seat: int) -> int:
    """The cards in a seat's pile and side pile."""
    return signed(game.end[seat] - game.top[seat])


@inlined
def draw_card(game: Game, seat: int) -> int:
    """Take the top card from a seat that holds one."""
    if game.side[seat] and signed(game.side[seat]) == cards_held(game, seat):
        _shuffle_side_pile(game, seat)
    card: int = game.pile[seat, game.top[seat]]
    game.top[seat] += 1
    return card


@compiled
def _shuffle_side_pile(game: Game, seat: int) -> None:
    pile, top = game.pile[seat], signed(game.top[seat])
    shuffle(game, pile, top, pile, top, signed(game.side[seat]))
    game.side[seat] = 0


@inlined
def draw_cards(game: Game, seat: int, target: NDArray[np.uint16], count: int) -> None:
    """Take `count` cards from a seat that holds as many, into a row of LANES cards."""
    if game.side[seat]:
        _draw_one_by_one(game, seat, target, count)
    else:
        store_lanes(target, 0, load_lanes(game.pile[seat], game.top[seat]))
        game.top[seat] += count


@compiled
def _draw_one_by_one(game: Game, seat: int, target: NDArray[np.uint16], count: int) -> None:
    for place in range(count):
        target[place] = draw_card(game, seat)


@inlined
def add_to_stake(game: Game, seat: int, card: int) -> None:
    place = game.pot_size
    game.pot[place] = card
    game.staked_by[place] = seat
    game.pot_size = place + 1


@inlined
def slide_back(game: Game, seat: int) -> None:
    """Move a pile to the start of its row."""
    pile, top, held = game.pile[seat], signed(game.top[seat]), cards_held(game, seat)
    # Copying nearly a deck's worth each time is faster than a loop whose end cannot be foreseen.
    if top <= PILE_ROW - MOVED and held <= MOVED:
        move_to_start(pile, top)
    else:
        _slide_by_lanes(game, seat)
    game.top[seat] = 0
    game.end[seat] = held


@compiled
def _slide_by_lanes(game: Game, seat: int) -> None:
    pile, top = game.pile[seat], signed(game.top[seat])
    for place in range(0, cards_held(game, seat), LANES):
        store_lanes(pile, place, load_lanes(pile, top + place))


@inlined
def make_room(game: Game, seat: int) -> None:
    if game.top[seat] > MAX_DRIFT:
        slide_back(game, seat)


@inlined
def pick_up(game: Game, winner: int) -> None:
    """Put the pot under the winner's pile, in the order that the rules give."""
    make_room(game, winner)
    pile, end, size = game.pile[winner], signed(game.end[winner]), signed(game.pot_size)
    if game.pickup == Pickup.SHUFFLED:
        if size > 2:
            shuffle(game, game.pot, 0, pile, end, size)
        else:
            first = signed(toss_coin(game))
            pile[end], pile[end + 1] = game.pot[first], game.pot[1 - first]
    elif game.pickup == Pickup.HIGH_FIRST:
        _pick_up_sorted(game, winner)
    elif game.pickup == Pickup.WINNER_FIRST:
        _pick_up_stakes(game, winner, winner)
    elif game.pickup == Pickup.WINNER_LAST:
        _pick_up_stakes(game, winner, winner + 1)
    else:
        _pick_up_stakes(game, winner, 0)
        if game.pickup == Pickup.RESHUFFLE:
            game.side[winner] += size
    game.end[winner] = end + size


@compiled
def _pick_up_stakes(game: Game, winner: int, first_seat: int) -> None:
    end = signed(game.end[winner])
    for turn in range(first_seat, first_seat + game.players):
        seat = turn - game.players if turn >= game.players else turn
        for place in range(signed(game.pot_size)):
            # Another seat's card is written too, and overwritten: that is faster than a branch.
            game.pile[winner, end] = game.pot[place]
            end += game.staked_by[place] == seat


@compiled
def _pick_up_sorted(game: Game, winner: int) -> None:
    pile, end = game.pile[winner], signed(game.end[winner])
    for count in range(signed(game.pot_size)):
        card, place = game.pot[count], end + count
        while place > end and rank_of(pile[place - 1]) < rank_of(card):
            pile[place] = pile[place - 1]
            place -= 1
        pile[place] = card


@compiled
def return_stakes(game: Game) -> None:
    """Put each stake back under its owner's pile, and so before any side pile."""
    for place in range(signed(game.pot_size)):
        seat = game.staked_by[place]
        make_room(game, seat)
        pile, end, side = game.pile[seat], signed(game.end[seat]), signed(game.side[seat])
        for back in range(side):
            pile[end - back] = pile[end - back - 1]
        pile[end - side] = game.pot[place]
        game.end[seat] += 1
