"""What `symmetry.py` calls."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.engine.battle import flip_laid_card
from war_env.engine.compiler import kernel
from war_env.engine.record import NO_CARD, Game
from war_env.rules import MAX_WAR_CARDS


@kernel
def flip_every_way(
    table: NDArray[np.void],
    position: NDArray[np.uint16],
    raw_table: NDArray[np.uint16],
    seat: int,
    orders: NDArray[np.uint16],
    weights: NDArray[np.integer[Any]],
    digests: NDArray[np.uint64],
) -> None:
    """Fill `digests[action, order]`. `raw_table` is the memory of `table`, and `position` alike."""
    game: Game = table[0]
    for action in range(digests.shape[0]):
        for order in range(len(orders)):
            for word in range(len(position)):
                raw_table[word] = position[word]
            for slot in range(orders.shape[1]):
                game.laid[seat, slot] = orders[order, slot]
            flip_laid_card(game, seat, action)
            for slot in range(game.laid_count[seat], MAX_WAR_CARDS):
                game.laid[seat, slot] = NO_CARD  # What is left in empty slots is never read.
            digest = np.uint64(0)
            for word in range(len(position)):
                digest += raw_table[word] * weights[word]
            digests[action, order] = digest
