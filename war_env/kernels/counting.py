"""The card counter: an estimate of each card's rank, from face-up cards alone.

Estimates are filed under each card's hidden number. That tells nothing, because cards whose
order is hidden always hold the same estimate. They are whole multiples of 1 / ONE_RANK: a sum of
floats would depend, in its last bits, on the hidden order of the cards.
"""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.compiler import compiled, inlined, signed, unsigned
from war_env.engine.compiler.operations import from_place
from war_env.engine.record import NO_CARD, Flip, Pickup, Result, number_of, rank_of
from war_env.kernels.episode_record import Episode
from war_env.rules import MAX_CARDS

ONE_RANK = 1 << 24


@compiled
def forget_all(episode: Episode) -> None:
    """Start every estimate at the deck's mean rank."""
    game = episode.game
    rank_sum = game.suits * game.ranks * (game.ranks + 3) // 2 + game.jokers * (game.ranks + 2)
    mean = rank_sum * ONE_RANK // (game.suits * game.ranks + game.jokers)
    for number in range(MAX_CARDS):
        episode.estimate[number] = mean


@inlined
def follow_flip(episode: Episode, players: int, was_war: bool) -> None:
    """Note the cards just turned up, and any shuffle that followed."""
    game = episode.game
    turned = 0
    for seat in range(players):
        card = game.face_up[seat]
        if card != NO_CARD:
            episode.estimate[number_of(card)] = rank_of(card) * ONE_RANK
            turned += 1

    pot_size = signed(game.pot_size)
    if game.depth > 0:
        for seat in range(players):
            if game.war_flip == Flip.MIXED and game.fighting[seat]:
                _blur(episode, game.laid[seat], signed(game.laid_count[seat]))
    elif game.result != Result.DRAW:
        sorted_unseen = game.pickup == Pickup.HIGH_FIRST and (was_war or pot_size > turned)
        if game.pickup == Pickup.SHUFFLED or sorted_unseen:
            _blur(episode, game.pot, pot_size)
        elif game.pickup == Pickup.RESHUFFLE:
            _blur_side_pile(episode, signed(game.taker))


@compiled
def follow_plain_battles(episode: Episode, left: int, right: int, count: int) -> None:
    """Note the cards of the battles that `plain_battles` has just played, but for `reshuffle`."""
    game = episode.game
    left_start, right_start = signed(game.top[left]) - count, signed(game.top[right]) - count
    for battle in range(count):
        left_card = game.pile[left, unsigned(left_start + battle)]
        right_card = game.pile[right, unsigned(right_start + battle)]
        left_rank, right_rank = rank_of(left_card) * ONE_RANK, rank_of(right_card) * ONE_RANK
        if game.pickup == Pickup.SHUFFLED:
            left_rank = right_rank = (left_rank + right_rank) >> 1
        episode.estimate[number_of(left_card)] = left_rank
        episode.estimate[number_of(right_card)] = right_rank


@compiled
def _blur_side_pile(episode: Episode, seat: int) -> None:
    """A side pile is sure to be shuffled before any of it is drawn, so it can be blurred now."""
    game = episode.game
    count = signed(game.side[seat])
    _blur_any(episode, from_place(game.pile[seat], signed(game.end[seat]) - count), count)


@inlined
def _blur(episode: Episode, cards: NDArray[np.uint16], count: int) -> None:
    """The sizes of a common war go as constants, which unrolls the loops and spares a division."""
    if count == 4:
        _give_mean(episode, cards, 4)
    elif count == 10:
        _give_mean(episode, cards, 10)
    else:
        _blur_any(episode, cards, count)


@compiled
def _blur_any(episode: Episode, cards: NDArray[np.uint16], count: int) -> None:
    _give_mean(episode, cards, count)


@inlined
def _give_mean(episode: Episode, cards: NDArray[np.uint16], count: int) -> None:
    """Give each of `cards[:count]` the mean of their estimates."""
    total = 0
    for place in range(count):
        total += episode.estimate[number_of(cards[place])]
    mean = unsigned(total) // unsigned(count)
    for place in range(count):
        episode.estimate[number_of(cards[place])] = mean
