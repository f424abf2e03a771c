"""The common war: the first of a battle between two players, who lay four cards each.

`fast_flip` gives the same game as `battle.flip`, random state included. In a common war the cards
are laid by `lay_four` alone, and an action is used by `flip_four` alone: the bound checks those.
"""

from war_env.engine.battle import flip, settle, turn_up
from war_env.engine.chance import refill_coins, shuffle_four, shuffle_ten
from war_env.engine.compiler import compiled, inlined, signed, unsigned
from war_env.engine.compiler.operations import (
    from_place,
    load_lanes,
    order_table,
    reorder,
    store_lanes,
)
from war_env.engine.piles import cards_held, slide_back
from war_env.engine.record import NO_CARD, NOBODY, Flip, Game, Pickup, rank_of

_CHOSEN_LAST = order_table([*range(slot), *range(slot + 1, 4), slot] for slot in range(4))


@inlined
def fast_flip(game: Game, players: int, left: int, right: int) -> None:
    """`flip`, where `left` and `right` are the `last_two_seats`."""
    if game.depth > 0 and is_common_war(game, left, right):
        flip_four(game, left, signed(game.choice[left]))
        flip_four(game, right, signed(game.choice[right]))
        if _play_goes_on(game, left, right):
            _take_pot(game, left, right)
        else:
            _settle_plainly(game)
    elif game.depth == 0 and _common_war_is_next(game, left, right):
        _lay_war(game, players, left, right)
    else:
        _flip_plainly(game)


# These two are not inlined, which keeps the common path short.
@compiled
def _flip_plainly(game: Game) -> None:
    if game.players == 2:
        flip(game, 2)
    else:
        flip(game, game.players)


@compiled
def _settle_plainly(game: Game) -> None:
    if game.players == 2:
        settle(game, 2)
    else:
        settle(game, game.players)


@inlined
def _may_be_common(game: Game, left: int) -> bool:
    return bool(left != NOBODY and game.war_cards == 4 and game.pickup != Pickup.RESHUFFLE)


@inlined
def _common_war_is_next(game: Game, left: int, right: int) -> bool:
    return (
        _may_be_common(game, left)
        and min(cards_held(game, left), cards_held(game, right)) > 4
        and rank_of(game.pile[left, game.top[left]]) == rank_of(game.pile[right, game.top[right]])
    )


@inlined
def is_common_war(game: Game, left: int, right: int) -> bool:
    """Whether the war on the table is one that `_lay_war` laid."""
    return _may_be_common(game, left) and bool(
        game.pot_size == 2 and game.laid_count[left] == 4 and game.laid_count[right] == 4
    )


@inlined
def _lay_war(game: Game, players: int, left: int, right: int) -> None:
    game.battles += 1
    game.wars += 1
    game.depth, game.pot_size = 1, 0
    for seat in range(players):
        game.face_up[seat] = NO_CARD
    _join_war(game, left)
    _join_war(game, right)
    refill_coins(game)


@inlined
def _join_war(game: Game, seat: int) -> None:
    game.owned[seat], game.fighting[seat] = cards_held(game, seat), True
    turn_up(game, seat, game.pile[seat, game.top[seat]])
    game.top[seat] += 1
    lay_four(game, seat)


@inlined
def lay_four(game: Game, seat: int) -> None:
    """`lay_war_cards`, with the mix as one of 24 permutations."""
    cards = load_lanes(game.pile[seat], game.top[seat])
    game.top[seat] += 4
    game.laid_count[seat] = 4
    if game.war_flip == Flip.MIXED:
        cards = shuffle_four(game, cards)
    store_lanes(game.laid[seat], 0, cards)


@inlined
def flip_four(game: Game, seat: int, action: int) -> None:
    """`flip_laid_card`, with one store to the pot."""
    size, chosen = signed(game.pot_size), unsigned(3 if game.war_flip == Flip.LAST else action)
    game.face_up[seat] = game.laid[seat, chosen]
    game.pot_size, game.laid_count[seat] = size + 4, 0
    store_lanes(game.pot, size, reorder(load_lanes(game.laid[seat], 0), _CHOSEN_LAST[chosen]))
    for place in range(size, size + 4):
        game.staked_by[place] = seat


@inlined
def _play_goes_on(game: Game, left: int, right: int) -> bool:
    """Whether all that is left to do is to shuffle the pot under the winner's pile."""
    return bool(
        rank_of(game.face_up[left]) != rank_of(game.face_up[right])
        and min(cards_held(game, left), cards_held(game, right)) > 0
        and game.battles < game.max_battles
        and game.pickup == Pickup.SHUFFLED
    )


@inlined
def _take_pot(game: Game, left: int, right: int) -> None:
    left_held, right_held = cards_held(game, left), cards_held(game, right)
    left_wins = game.face_up[left] > game.face_up[right]
    winner, end = left if left_wins else right, left_held if left_wins else right_held
    slide_back(game, left)
    slide_back(game, right)
    shuffle_ten(game, game.pot, from_place(game.pile[winner], end))
    game.end[left] = game.owned[left] = left_held + 10 * left_wins
    game.end[right] = game.owned[right] = right_held + 10 - 10 * left_wins
    game.fighting[left] = game.fighting[right] = False
    game.depth, game.taker = 0, winner
