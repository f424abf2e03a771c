"""What a picture of the table shows. The picture, the GIF and the replay page all draw this."""

from collections.abc import Sequence
from dataclasses import dataclass

from war_env.rendering.text import count_of, headline
from war_env.rules import Rules
from war_env.snapshot import Card, Snapshot


@dataclass(frozen=True)
class SeatScene:
    name: str
    pile: int
    at_stake: int
    up: Card | None
    laid: tuple[Card | None, ...]
    """None for a card that lies face down."""
    lit: bool

    @property
    def out(self) -> bool:
        return not (self.pile or self.at_stake)


@dataclass(frozen=True)
class Scene:
    headline: str
    note: str
    """Why a tie led to no war; otherwise empty."""
    count: str
    """Where all the cards are."""
    game: Snapshot
    seats: tuple[SeatScene, ...]


def scene_of(
    game: Snapshot,
    rules: Rules,
    names: Sequence[str],
    before: Snapshot | None = None,
    aside: int = 0,
) -> Scene:
    """Given the game `before` a flip in a war, the flipped cards are turned over in their slots."""
    seats = []
    for number, (name, seat) in enumerate(zip(names, game.seats, strict=True)):
        up = seat.face_up
        laid: list[Card | None] = [None] * len(seat.laid)
        if before and before.seats[number].laid:
            was = before.seats[number]
            up, laid = was.face_up, [None] * len(was.laid)
            laid[-1 if rules.war_flip == "last" else seat.choice % len(laid)] = seat.face_up
        took = not game.depth and game.taker == number and game.result != "draw"
        at_stake = len(seat.stake) + len(seat.laid)
        seats.append(
            SeatScene(name, len(seat.pile), at_stake, up, tuple(laid), seat.fighting or took)
        )
    held, staked = sum(seat.pile for seat in seats), sum(seat.at_stake for seat in seats)
    count = f"{held} in piles + {staked} at stake"
    if aside:
        count += f" + {aside} set aside"
    count += f" = {count_of(held + staked + aside, 'card')}"
    return Scene(headline(game, names), why_no_war(game, names), count, game, tuple(seats))


def why_no_war(game: Snapshot, names: Sequence[str]) -> str:
    ranks = [seat.face_up.rank if seat.face_up else 0 for seat in game.seats]
    tied = [seat for seat, rank in enumerate(ranks) if rank and rank == max(ranks)]
    if game.depth or len(tied) < 2:
        return ""
    if game.result == "draw":
        return "A tie, with too few cards for a war."
    short = [names[seat] for seat in tied if seat != game.taker]
    who = short[0] if len(short) == 1 else f"{len(short)} players"  # The note has one line.
    return f"A tie, but {who} had too few cards for a war."
