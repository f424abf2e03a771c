"""The table as plain ASCII text, and the names that all renderings share."""

from collections.abc import Sequence

from war_env.rules import Rules
from war_env.snapshot import Card, Snapshot

SUIT_LETTERS = "shdc"
SUIT_SYMBOLS = "♠♥♦♣"
_COURT = {11: "J", 12: "Q", 13: "K", 14: "A"}


def is_joker(rank: int, rules: Rules) -> bool:
    return rules.jokers > 0 and rank == rules.top_rank


def is_red(card: Card) -> bool:
    return card.suit % 4 in (1, 2)


def rank_name(rank: int, rules: Rules) -> str:
    """`7`, `Q` or `Joker`. A deck with ranks above the ace has numbers only."""
    if is_joker(rank, rules):
        return "Joker"
    return _COURT.get(rank, str(rank)) if rules.ranks <= 13 else str(rank)


def card_name(card: Card, rules: Rules, suits: str = SUIT_LETTERS) -> str:
    """`Qh`, or `Q♥` with SUIT_SYMBOLS. Suits beyond the fourth repeat, as in a second deck."""
    suit = "" if is_joker(card.rank, rules) else suits[card.suit % 4]
    return rank_name(card.rank, rules) + suit


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def seat_names(players: int) -> list[str]:
    return [f"player_{seat}" for seat in range(players)]


def does(name: str, verb: str) -> str:
    return f"{name} {verb}{'' if name == 'You' else 's'}"


def headline(game: Snapshot, names: Sequence[str]) -> str:
    """What has just happened, in a few words."""
    if game.winner is not None:
        return f"{does(names[game.winner], 'win')} the game"
    if game.result != "playing":
        return "The game is drawn" if game.result == "draw" else "The game is unfinished"
    if game.depth:
        war = {1: "War", 2: "Double war", 3: "Triple war"}.get(game.depth, f"War {game.depth} deep")
        return f"{war}! {game.pot} cards at stake"
    if game.taker is None:
        return "The cards are dealt"
    return f"{does(names[game.taker], 'take')} {game.pot} cards"


def table_text(game: Snapshot, rules: Rules) -> str:
    """All that the players can see."""
    names = seat_names(rules.players)
    lines = [f"Battle {game.battles}, {count_of(game.wars, 'war')}. {headline(game, names)}."]
    for name, seat in zip(names, game.seats, strict=True):
        face_up = card_name(seat.face_up, rules) if seat.face_up else ""
        laid = " ".join("[#]" for _ in seat.laid)
        lines.append(f"  {name}  pile {len(seat.pile):3}  {face_up:>5}  {laid}".rstrip())
    return "\n".join(lines)
