"""A game's record as plain values, for results, drawing, narration and `state()`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from war_env.engine.record import NOBODY, RANK_SHIFT, SUIT_SHIFT, Result
from war_env.rules import Rules

Outcome = Literal["playing", "win", "draw", "unfinished"]

_OUTCOMES: dict[int, Outcome] = {
    Result.PLAYING: "playing",
    Result.WIN: "win",
    Result.DRAW: "draw",
    Result.UNFINISHED: "unfinished",
}


class Card(NamedTuple):
    rank: int
    suit: int


@dataclass(frozen=True)
class SeatSnapshot:
    """One seat. Only `face_up`, `fighting` and the numbers of cards are public knowledge."""

    pile: tuple[Card, ...]
    """Top card first. A side pile follows the pile."""
    side: int
    stake: tuple[Card, ...]
    """Empty outside a war."""
    laid: tuple[Card, ...]
    face_up: Card | None
    fighting: bool
    choice: int
    """The action of the latest flip."""


@dataclass(frozen=True)
class Snapshot:
    """A game between two flips."""

    seats: tuple[SeatSnapshot, ...]
    battles: int
    wars: int
    depth: int
    pot: int
    """The cards on the table in a war; otherwise the size of the last pot."""
    taker: int | None
    result: Outcome
    winner: int | None

    @property
    def piles(self) -> list[list[int]]:
        return [[card.rank for card in seat.pile] for seat in self.seats]


def take_snapshot(game: np.void) -> Snapshot:
    """Read a record of dtype GAME."""
    depth, pot_size = int(game["depth"]), int(game["pot_size"])
    staked = pot_size if depth else 0
    pot, staked_by = game["pot"][:staked], game["staked_by"][:staked]
    seats = tuple(
        SeatSnapshot(
            pile=_cards(game["pile"][seat, game["top"][seat] : game["end"][seat]]),
            side=int(game["side"][seat]),
            stake=_cards(pot[staked_by == seat]),
            laid=_cards(game["laid"][seat, : game["laid_count"][seat]]),
            face_up=_card(int(game["face_up"][seat])) if game["face_up"][seat] else None,
            fighting=bool(game["fighting"][seat]),
            choice=int(game["choice"][seat]),
        )
        for seat in range(game["players"])
    )
    return Snapshot(
        seats=seats,
        battles=int(game["battles"]),
        wars=int(game["wars"]),
        depth=depth,
        pot=pot_size + sum(len(seat.laid) for seat in seats),
        taker=None if game["taker"] == NOBODY else int(game["taker"]),
        result=_OUTCOMES[int(game["result"])],
        winner=None if game["winner"] == NOBODY else int(game["winner"]),
    )


def _card(code: int) -> Card:
    return Card(code >> RANK_SHIFT, (code & (1 << RANK_SHIFT) - 1) >> SUIT_SHIFT)


def _cards(codes: NDArray[np.uint16]) -> tuple[Card, ...]:
    return tuple(map(_card, codes.tolist()))


def state_size(rules: Rules) -> int:
    return 1 + rules.players * (4 + 2 * rules.cards_dealt + rules.war_cards)


def state_vector(game: Snapshot, rules: Rules) -> NDArray[np.float32]:
    """The fraction of `max_battles` played, then each seat's flags and cards, from `player_0`."""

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
