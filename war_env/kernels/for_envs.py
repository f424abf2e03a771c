"""What the environments call: one step of many episodes, and what their opponents see."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import below, nth_bits
from war_env.engine.compiler import BATTLES_PER_CALL, inlined, kernel, signed, unsigned
from war_env.engine.playout import choose_at_random
from war_env.engine.record import Flip, Result
from war_env.kernels.episode_record import (
    AT_RANDOM,
    BLOCK,
    Episode,
    prefetch_piles,
    prefetch_pot,
    prefetch_table,
    seat_of,
)
from war_env.kernels.seeing import has_step, is_first_step, observe
from war_env.kernels.stepping import begin, finish_step, start_step

# The rows of `facts`.
BATTLES, WARS, WINNER, SEAT, RESULT = range(5)


@kernel("the environments")
def advance(
    episodes: NDArray[np.void],
    rows: NDArray[np.int64],
    actions: NDArray[np.int64],
    hands: NDArray[np.uint16],
    level: int,
    observations: NDArray[np.float32],
    masks: NDArray[np.int8],
    in_war: NDArray[np.bool_],
    rewards: NDArray[np.float64],
    facts: NDArray[np.int64],
) -> int:
    """Step each live episode among `rows`, and deal each other one. Return how many were done.

    `actions` and the outputs are [episodes, roles, ...], but `facts` is [5, episodes]. Roles
    that `actions` leaves out choose at random.
    """
    outputs = (observations, masks, in_war, rewards, facts)
    if episodes[0].game.players == 2:
        return _advance(episodes, 2, rows, actions, hands, level, outputs)
    return _advance(episodes, episodes[0].game.players, rows, actions, hands, level, outputs)


@inlined
def _advance(
    episodes: Any,
    players: int,
    rows: NDArray[np.int64],
    actions: NDArray[np.int64],
    hands: NDArray[np.uint16],
    level: int,
    outputs: tuple[NDArray[Any], ...],
) -> int:
    observations, _, _, _, _ = outputs
    roles, work = observations.shape[1], 0
    for start in range(0, len(rows), BLOCK):
        end = min(start + BLOCK, len(rows))
        for place in range(start, end):
            row = unsigned(rows[unsigned(place)])
            episode: Episode = episodes[row]
            prefetch_table(episodes[_row_ahead(rows, place)])
            if episode.live:
                _choose(episode, players, actions[row])
                start_step(episode, players)

        stepped = 0  # A bit for each row of the block: set if it was stepped, and clear if dealt.
        for place in range(start, end):
            episode = episodes[unsigned(rows[unsigned(place)])]
            prefetch_piles(episodes[_row_ahead(rows, place)], players)
            if episode.live:
                stepped |= 1 << (place - start)
                work += finish_step(episode)
                episode.live = episode.game.result == Result.PLAYING
            else:
                work += _deal_next(episode, hands)

        for place in range(start, end):
            row, was_stepped = unsigned(rows[unsigned(place)]), stepped >> (place - start) & 1
            episode = episodes[row]
            prefetch_pot(episodes[_row_ahead(rows, place)], episode.counting)
            if roles == 1:
                _report(episode, players, 1, level, was_stepped, row, outputs)
            else:
                _report(episode, players, roles, level, was_stepped, row, outputs)
        if work > BATTLES_PER_CALL:
            return end
    return len(rows)


@inlined
def _row_ahead(rows: NDArray[np.int64], place: int) -> int:
    return unsigned(rows[unsigned(min(place + BLOCK, len(rows) - 1))])


@inlined
def _choose(episode: Episode, players: int, actions: NDArray[np.int64]) -> None:
    choose_at_random(episode.game, players, episode.key)
    for role in range(len(actions)):
        if actions[role] != AT_RANDOM:
            episode.game.choice[seat_of(episode, role, players)] = actions[role]


@inlined
def _report(
    episode: Episode,
    players: int,
    roles: int,
    level: int,
    was_stepped: int,
    row: int,
    outputs: tuple[NDArray[Any], ...],
) -> None:
    """Fill one row of the outputs. Like `players`, `roles` may be a constant."""
    observations, masks, in_war, rewards, facts = outputs
    game = episode.game
    for role in range(roles):
        seat = seat_of(episode, role, players)
        observe(episode, players, seat, level, observations[row, role])
        rewards[row, role] = _reward(episode, seat) if was_stepped else 0.0
        in_war[row, role] = game.fighting[seat]
        choices = 1 if game.war_flip == Flip.LAST else max(signed(game.laid_count[seat]), 1)
        if masks.shape[2] == 4:
            _fill_mask(masks[row, role], 4, choices)
        else:
            _fill_mask(masks[row, role], masks.shape[2], choices)
    facts[BATTLES, row] = game.battles
    facts[WARS, row] = game.wars
    facts[WINNER, row] = game.winner
    facts[SEAT, row] = episode.seat
    facts[RESULT, row] = game.result


@inlined
def _fill_mask(mask: NDArray[np.int8], slots: int, choices: int) -> None:
    for slot in range(slots):
        mask[slot] = slot < choices


@inlined
def _deal_next(episode: Episode, hands: NDArray[np.uint16]) -> int:
    key = nth_bits(episode.stream, episode.deals)
    episode.deals += 1
    episode.seat = episode.wanted_seat
    if episode.wanted_seat == AT_RANDOM:
        episode.seat, _ = below(nth_bits(~key, 0), signed(episode.game.players))
    return begin(episode, key, 0, hands)


@inlined
def _reward(episode: Episode, seat: int) -> float:
    game = episode.game
    if episode.cards_reward:
        gained = signed(game.owned[seat]) - signed(episode.rewarded[seat])
        episode.rewarded[seat] = game.owned[seat]
        return float(gained / episode.total_cards)
    if game.result != Result.WIN:
        return 0.0
    return 1.0 if game.winner == seat else float(-1 / (game.players - 1))


@kernel("an environment's opponents")
def observe_role(
    episodes: NDArray[np.void],
    rows: NDArray[np.int64],
    role: int,
    level: int,
    by_flip: bool,
    observations: NDArray[np.float32],
    game_ids: NDArray[np.int64],
    first: NDArray[np.bool_],
) -> int:
    """Gather an agent's arguments from the rows in which it is to act, and return their number."""
    count = 0
    for row in rows:
        episode: Episode = episodes[row]
        if episode.live and has_step(episode, by_flip):
            players = signed(episode.game.players)
            observe(episode, players, seat_of(episode, role, players), level, observations[count])
            game_ids[count] = row
            first[count] = is_first_step(episode, by_flip)
            count += 1
    return count
