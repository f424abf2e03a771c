"""One step of a match: a run of deals, each played once with role 0 in every seat."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import nth_bits
from war_env.engine.compiler import BATTLES_PER_CALL, inlined, kernel, signed, unsigned
from war_env.engine.compiler.operations import from_place
from war_env.engine.record import Result
from war_env.kernels.episode_record import AHEAD, Episode, fetch_ahead, seat_of
from war_env.kernels.seeing import has_step, is_first_step, observe
from war_env.kernels.stepping import begin, play_step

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
    for row in range(first_row, len(episodes)):
        episode: Episode = episodes[unsigned(row)]
        game = episode.game
        if row + AHEAD < len(episodes) and episode.live:
            fetch_ahead(episodes[unsigned(row + AHEAD)], players, episode.counting)
        if episode.live:
            for role in range(players):
                game.choice[seat_of(episode, role, players)] = actions[role, unsigned(row)]
            work += play_step(episode)
            if game.result != Result.PLAYING:
                _score(episode, first_deal, points, progress)
        if not episode.live:
            if progress[BEGUN] == len(points) * players:
                continue
            deal, seat = divmod(progress[BEGUN], players)
            progress[BEGUN] += 1
            episode.deals, episode.seat = first_deal + deal, seat
            work += begin(episode, nth_bits(episode.stream, episode.deals), seat, no_hands)

        for role in range(players):
            by_flip, count = roles[role, BY_FLIP] != 0, counts[role]
            if has_step(episode, by_flip):
                out = from_place(observations[role], count * roles[role, SIZE])
                observe(episode, players, seat_of(episode, role, players), roles[role, LEVEL], out)
                game_ids[role, unsigned(count)] = row
                first[role, unsigned(count)] = is_first_step(episode, by_flip)
                counts[role] = count + 1
        if work > BATTLES_PER_CALL:
            return row + 1
    return len(episodes)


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
