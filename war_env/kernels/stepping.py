"""Beginning an episode, and playing one step of it."""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import nth_bits, refill_coins
from war_env.engine.compiler import compiled, inlined, signed
from war_env.engine.deal import start_game
from war_env.engine.fast_battles import last_two_seats, plain_battles
from war_env.engine.fast_wars import fast_flip
from war_env.engine.record import NO_CARD, NOBODY, Pickup, Result
from war_env.kernels.counting import follow_flip, follow_plain_battles, forget_all
from war_env.kernels.episode_record import Episode, LastWar


@compiled
def begin(episode: Episode, key: np.uint64, replay: int, hands: NDArray[np.uint16]) -> int:
    """Deal, go to the first step, and return the battles played.

    Each `replay` of a key has the same deal, and chance of its own after it.
    """
    _deal(episode, key, replay, hands)
    if episode.by_flip:
        return 0
    battles = play_step(episode)
    if episode.game.result != Result.PLAYING:
        # A game without a war still needs a step to end on: go back, and let that step play it.
        _deal(episode, key, replay, hands)
    return battles


@compiled
def _deal(episode: Episode, key: np.uint64, replay: int, hands: NDArray[np.uint16]) -> None:
    game = episode.game
    start_game(game, key, hands)
    if replay:
        game.rng = key = nth_bits(~key, -replay)
        refill_coins(game)
    episode.key = key
    episode.live = True
    episode.total_cards = 0
    for seat in range(game.players):
        episode.last_war[seat] = LastWar.UNDECIDED
        episode.rewarded[seat] = game.owned[seat]
        episode.total_cards += game.owned[seat]
    if episode.counting:
        forget_all(episode)


@inlined
def start_step(episode: Episode, players: int) -> None:
    """The first part of `play_step`: in a step from war to war, flip the chosen cards."""
    game = episode.game
    if game.depth > 0 and not episode.by_flip:
        left, right = last_two_seats(game, players)
        fast_flip(game, players, left, right)
        take_notes(episode, players, True)


@inlined
def finish_step(episode: Episode) -> int:
    """The rest of `play_step`, after `start_step`. Return the battles played."""
    game = episode.game
    if episode.by_flip or (game.depth == 0 and game.result == Result.PLAYING):
        return play_step(episode)
    return 0


@compiled
def play_step(episode: Episode) -> int:
    """Play one flip, or on to the next war, by `game.choice`. Return the battles played."""
    if episode.game.players == 2:
        return _play_step(episode, 2)
    return _play_step(episode, episode.game.players)


@inlined
def _play_step(episode: Episode, players: int) -> int:
    game = episode.game
    before = signed(game.battles)
    # The counter follows a side pile card by card, so that case goes without the fast path.
    hurry = not (episode.by_flip or (episode.counting and game.pickup == Pickup.RESHUFFLE))
    while True:
        was_war = game.depth > 0
        left, right = last_two_seats(game, players)
        if hurry and not was_war and left != NOBODY:
            count = plain_battles(game, left, right)
            if episode.counting:
                follow_plain_battles(episode, left, right, count)
        fast_flip(game, players, left, right)
        take_notes(episode, players, was_war)
        if episode.by_flip or game.depth > 0 or game.result != Result.PLAYING:
            return signed(game.battles) - before


@inlined
def take_notes(episode: Episode, players: int, was_war: bool) -> None:
    """All that the players note of a flip. Noting it twice changes nothing."""
    if was_war:
        _note_war(episode, players)
    if episode.counting:
        follow_flip(episode, players, was_war)


@inlined
def _note_war(episode: Episode, players: int) -> None:
    game = episode.game
    taker = game.taker if game.depth == 0 else NOBODY
    for seat in range(players):
        if game.face_up[seat] != NO_CARD:
            undecided = game.fighting[seat] or game.result == Result.DRAW
            outcome = LastWar.WON if seat == taker else LastWar.LOST
            episode.last_war[seat] = LastWar.UNDECIDED if undecided else outcome
