"""One step of a match: a run of deals, each played once with role 0 in every seat."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import nth_bits
from war_env.engine.compiler import BATTLES_PER_CALL, inlined, kernel, signed, unsigned
from war_env.engine.compiler.operations import from_place
from war_env.engine.record import Result
from war_env.kernels.episode_record import (
    BLOCK,
    Episode,
    prefetch_piles,
    prefetch_pot,
    prefetch_table,
    seat_of,
)
from war_env.kernels.seeing import has_step, is_first_step, observe
from war_env.kernels.stepping import begin, finish_step, start_step

# The entries of `progress`: the games begun, the games ended, and the unfinished among those.
BEGUN, ENDED, UNFINISHED = range(3)
# The columns of `roles`: the agent's level, its step unit, and the size of its observation.
LEVEL, BY_FLIP, SIZE = range(3)


@kernel("duels")
def step_match(
    episodes: NDArray[np.void],
    first_row: int,
    first_deal: int,
    no_hands: NDArray[np.uint16],
    roles: NDArray[np.int64],
    actions: NDArray[np.int64],
    points: NDArray[np.uint8],
    progress: NDArray[np.int64],
    observations: NDArray[np.float32],
    game_ids: NDArray[np.int64],
    first: NDArray[np.bool_],
    counts: NDArray[np.int64],
) -> int:
    """Step the rows from `first_row` on, begin the next game where one ended, return the next row.

    `points[deal]` gains `players` for a win of role 0, and 1 for a game that nobody won.
    `actions` is [roles, rows]. The arguments for each role's agent are appended to its row of
    `observations` (flat), `game_ids` and `first`, and counted in `counts`.
    """
    arrays = (no_hands, roles, actions, points, progress, observations, game_ids, first, counts)
    if len(roles) == 2:
        return _step_match(episodes, 2, first_row, first_deal, arrays)
    return _step_match(episodes, len(roles), first_row, first_deal, arrays)


@inlined
def _step_match(
    episodes: Any, players: int, first_row: int, first_deal: int, arrays: tuple[NDArray[Any], ...]
) -> int:
    no_hands, roles, actions, points, progress, observations, game_ids, first, counts = arrays
    work = 0
    for start in range(first_row, len(episodes), BLOCK):
        end = min(start + BLOCK, len(episodes))
        for row in range(start, end):
            episode: Episode = episodes[unsigned(row)]
            if episode.live:
                prefetch_table(episodes[_row_ahead(episodes, row)])
                for role in range(players):
                    seat = seat_of(episode, role, players)
                    episode.game.choice[seat] = actions[role, unsigned(row)]
                start_step(episode, players)

        for row in range(start, end):
            episode = episodes[unsigned(row)]
            if episode.live:
                prefetch_piles(episodes[_row_ahead(episodes, row)], players)
                work += finish_step(episode)
                if episode.game.result != Result.PLAYING:
                    _score(episode, first_deal, points, progress)
            if not episode.live and progress[BEGUN] < len(points) * players:
                deal, seat = divmod(progress[BEGUN], players)
                progress[BEGUN] += 1
                episode.deals, episode.seat = first_deal + deal, seat
                work += begin(episode, nth_bits(episode.stream, episode.deals), seat, no_hands)

        for role in range(players):
            level, size, count = roles[role, LEVEL], roles[role, SIZE], counts[role]
            by_flip = roles[role, BY_FLIP] != 0
            for row in range(start, end):
                episode = episodes[unsigned(row)]
                if episode.live and has_step(episode, by_flip):
                    if role == 0:
                        prefetch_pot(episodes[_row_ahead(episodes, row)], episode.counting)
                    out = from_place(observations[unsigned(role)], count * size)
                    observe(episode, players, seat_of(episode, role, players), level, out)
                    game_ids[unsigned(role), unsigned(count)] = row
                    first[unsigned(role), unsigned(count)] = is_first_step(episode, by_flip)
                    count += 1
            counts[role] = count
        if work > BATTLES_PER_CALL:
            return end
    return len(episodes)


@inlined
def _row_ahead(episodes: Any, row: int) -> int:
    return unsigned(min(row + BLOCK, len(episodes) - 1))


@inlined
def _score(
    episode: Episode, first_deal: int, points: NDArray[np.uint8], progress: NDArray[np.int64]
) -> None:
    game = episode.game
    won = signed(game.players) * (game.winner == episode.seat)
    points[episode.deals - first_deal] += won if game.result == Result.WIN else 1
    progress[ENDED] += 1
    progress[UNFINISHED] += game.result == Result.UNFINISHED
    episode.live = False
