"""Everything about a game as one vector, for centralised critics."""

import numpy as np
from numpy.typing import NDArray

from war_env.rules import Rules
from war_env.snapshot import Card, Snapshot


def state_size(rules: Rules) -> int:
    return 1 + rules.players * (4 + 2 * rules.cards_dealt + rules.war_cards)


def state_vector(game: Snapshot, rules: Rules) -> NDArray[np.float32]:
    """The share of `max_battles` that is used; then, for each seat from `player_0`, all it has."""

    def ranks(cards: tuple[Card, ...], size: int) -> list[float]:
        shown = [card.rank / rules.top_rank for card in cards[:size]]
        return shown + [0.0] * (size - len(shown))

    values = [game.battles / rules.max_battles]
    for number, seat in enumerate(game.seats):
        values += [seat.fighting, game.taker == number, min(seat.side / rules.cards_dealt, 1)]
        values += ranks((seat.face_up,) if seat.face_up else (), 1)
        values += ranks(seat.laid, rules.war_cards)
        values += ranks(seat.stake, rules.cards_dealt)
        values += ranks(seat.pile, rules.cards_dealt)
    return np.array(values, np.float32)
