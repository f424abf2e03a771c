"""Runs of plain battles between two players, settled eight at a time.

This gives the same game as `battle.flip`, random state included. It always leaves a battle to be
flipped, so ties, face-up cards and the end of the game are not its concern.
"""

import numpy as np

from war_env.engine.compiler import inlined, signed, unsigned
from war_env.engine.compiler.operations import (
    LANES,
    blend,
    count_bits,
    exceeds,
    is_compiled,
    load_lanes,
    store_pairs,
    trailing_zeros,
)
from war_env.engine.piles import slide_back
from war_env.engine.record import MAX_RUN, NOBODY, RANK_SHIFT, Game, Pickup

# For each mask, the numbers of its set lanes, one to a byte.
_SET_LANES = np.array(
    [
        int.from_bytes(bytes(lane for lane in range(LANES) if mask >> lane & 1), "little")
        for mask in range(2**LANES)
    ],
    np.uint64,
)


@inlined
def last_two_seats(game: Game, players: int) -> tuple[int, int]:
    """The two seats that own cards, or NOBODY twice while there are more.

    Every fast path needs these seats. Plain Python gets none, and so plays by `battle.py` alone.
    """
    if not is_compiled():
        return NOBODY, NOBODY
    if players == 2:
        return 0, 1
    holders = 0
    for seat in range(players):
        holders |= (game.owned[seat] > 0) << seat
    if count_bits(holders) > 2:
        return NOBODY, NOBODY
    return trailing_zeros(holders), trailing_zeros(holders & (holders - 1))


@inlined
def plain_battles(game: Game, left: int, right: int) -> int:
    """Play on between two seats, `left < right`, and return the number of battles.

    The cards that were played still lie in each row, just before the pile's new top.
    """
    if game.pickup == Pickup.SHUFFLED:  # As a constant, it leaves the loop more registers.
        return _plain_battles(game, left, right, Pickup.SHUFFLED.value)
    return _plain_battles(game, left, right, game.pickup)


@inlined
def _plain_battles(game: Game, left: int, right: int, pickup: int) -> int:
    if game.top[left] | game.top[right]:
        slide_back(game, left)
        slide_back(game, right)
    left_pile, right_pile = game.pile[left], game.pile[right]
    left_held, right_held = signed(game.end[left]), signed(game.end[right])

    # Which pots go under the pile with the right card first.
    coins = game.coins if pickup == Pickup.SHUFFLED else np.uint64(0)
    if_left_wins = -(pickup == Pickup.WINNER_LAST)
    if_right_wins = -((pickup == Pickup.WINNER_FIRST) | (pickup == Pickup.HIGH_FIRST))

    limit = min(MAX_RUN, game.max_battles - game.battles - 1)
    if pickup == Pickup.SHUFFLED:
        limit = min(limit, game.coins_left)
    elif pickup == Pickup.RESHUFFLE:
        limit = min(limit, left_held - signed(game.side[left]))
        limit = min(limit, right_held - signed(game.side[right]))

    played = won = 0  # The battles so far, and those that the left seat won.
    while True:
        left_end, right_end = left_held + 2 * won, right_held + 2 * (played - won)
        room = min(LANES, limit - played, min(left_end, right_end) - played - 1)
        left_cards, right_cards = load_lanes(left_pile, played), load_lanes(right_pile, played)
        left_wins = exceeds(left_cards, right_cards, RANK_SHIFT)
        right_wins = exceeds(right_cards, left_cards, RANK_SHIFT)

        # Pots from beyond a tie or the room are stored too, but past the piles' new ends.
        swap = signed(coins) >> played | (left_wins & if_left_wins) | (right_wins & if_right_wins)
        first, second = blend(swap, right_cards, left_cards), blend(swap, left_cards, right_cards)
        store_pairs(left_pile, left_end, first, second, _SET_LANES[left_wins])
        store_pairs(right_pile, right_end, first, second, _SET_LANES[right_wins])
        before_tie = trailing_zeros(~(left_wins | right_wins))
        if before_tie < room or room == 0:  # Unlike `min`, this lets the next round start early.
            break
        played, won = played + room, won + count_bits(left_wins & (1 << room) - 1)
    room = min(room, before_tie)
    played, won = played + room, won + count_bits(left_wins & (1 << room) - 1)

    if pickup == Pickup.SHUFFLED:
        game.coins = coins >> np.uint64(played)
        game.coins_left -= played
    elif pickup == Pickup.RESHUFFLE:
        game.side[left] += 2 * won
        game.side[right] += 2 * (played - won)
    game.top[left] = game.top[right] = played
    game.end[left], game.end[right] = left_held + 2 * won, right_held + 2 * (played - won)
    game.battles += played
    if played:
        last = unsigned(played - 1)
        game.taker = left if left_pile[last] > right_pile[last] else right
    return played
