"""The whole idea of war-env, in plain Python: run it with `python examples/whole_idea.py`.

In the card game War, a tie lets each player lay four cards face down and choose one to flip. If
the four are mixed first, no way of choosing beats a blind guess. If they lie in the order they
were drawn, a player who remembers the cards wins almost every game.
"""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

WAR_CARDS = 4
RANKS = range(2, 15)  # An ace is 14.
MEAN_RANK = 8
MAX_BATTLES = 10_000


@dataclass
class Card:
    rank: int
    expected: float = MEAN_RANK
    """The rank that someone who has watched every face-up card should expect here."""


# A player is told what to expect in each slot, and never the ranks. It returns a slot.
Player = Callable[[list[float]], int]


def blind(expected: list[float]) -> int:
    return random.randrange(len(expected))


def counter(expected: list[float]) -> int:
    return expected.index(max(expected))


def mix(cards: list[Card]) -> None:
    """After a shuffle, any of these cards may be anywhere, so all look alike to a watcher."""
    random.shuffle(cards)
    expected = fmean(card.expected for card in cards)
    for card in cards:
        card.expected = expected


def fight_a_war(player: Player, pile: deque[Card], mixed: bool) -> list[Card]:
    """Lay four cards, or all that are left, and choose one. That one comes last in the list."""
    laid = [pile.popleft() for _ in range(min(WAR_CARDS, len(pile)))]
    if mixed:
        mix(laid)
    slot = player([card.expected for card in laid])
    laid.append(laid.pop(slot))
    return laid


def battle(players: list[Player], piles: list[deque[Card]], mixed: bool) -> int | None:
    """Play one battle, and return the seat that takes the cards; None if both run out in a war."""
    stakes = [[pile.popleft()] for pile in piles]
    while True:
        face_up = [stake[-1] for stake in stakes]
        for card in face_up:
            card.expected = card.rank
        if face_up[0].rank != face_up[1].rank:
            winner = 0 if face_up[0].rank > face_up[1].rank else 1
            break
        if not piles[0] and not piles[1]:
            return None
        if not piles[0] or not piles[1]:
            winner = 0 if piles[0] else 1
            break
        for seat in (0, 1):
            stakes[seat] += fight_a_war(players[seat], piles[seat], mixed)
    # Won cards keep their order, the winner's first, and so come round again as they were seen.
    piles[winner].extend(stakes[winner] + stakes[1 - winner])
    return winner


def play(players: list[Player], mixed: bool) -> float:
    """Play one game, and return the first player's score: 1, 0, or a half if nobody wins."""
    deck = [Card(rank) for rank in RANKS for suit in range(4)]
    random.shuffle(deck)
    piles = [deque(deck[:26]), deque(deck[26:])]
    for _ in range(MAX_BATTLES):
        winner = battle(players, piles, mixed)
        if winner is None:
            break
        if not piles[1 - winner]:
            return 1 - winner
    return 0.5


def duel(player: Player, opponent: Player, mixed: bool, games: int) -> float:
    """The share of the games that `player` wins."""
    return fmean(play([player, opponent], mixed) for _ in range(games))


def main() -> None:
    random.seed(1)
    games = 2000
    luck = 1.96 * 0.5 / games**0.5
    print(f"Each plays {games:,} games against a blind player. Luck moves a score by ±{luck:.1%}.")
    for mixed in (True, False):
        for player in (blind, counter):
            cards = "mixed" if mixed else "in order"
            print(f"{cards:9} {player.__name__:8} {duel(player, blind, mixed, games):.1%}")


if __name__ == "__main__":
    main()
