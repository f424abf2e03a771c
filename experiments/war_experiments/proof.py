"""An exhaustive check, on the real engine, that the action cannot change what happens next."""

import math
from dataclasses import dataclass

from war_env import Rules
from war_env._support.checks import whole_number
from war_env._support.seeds import as_seed
from war_env.rules import as_rules
from war_env.symmetry import check_wars

_POSITIONS = 3000
# Eight cards have 40,320 orderings, so the default is fewer positions where they are that costly.
_MOST_FLIPS = 10_000_000


@dataclass(frozen=True)
class Proof:
    """What `prove` found."""

    positions: int
    """War positions from real games."""
    fighters: int
    """The fighters in them, each checked on their own."""
    flips: int
    """Each ordering of a fighter's laid cards, with each action."""
    failures: int
    """The fighters for whom two actions lead to different distributions of positions."""
    with_different_ranks: int
    """The fighters whose laid cards were not all of one rank."""

    @property
    def holds(self) -> bool:
        return self.failures == 0


def prove(
    rules: Rules | str = "choose", positions: int | None = None, seed: int | None = None
) -> Proof:
    """Flip every ordering that the rules allow with every action, at wars from random games.

    The check holds if, for each fighter, all actions give the same positions equally often. A
    position is the game's whole record just after the flip, with cards told apart by rank.
    """
    rules = as_rules(rules)
    if positions is None:
        orders = math.factorial(rules.war_cards) if rules.war_flip == "mixed" else 1
        positions = min(_POSITIONS, math.ceil(_MOST_FLIPS / (2 * rules.war_cards * orders)))
    return Proof(*check_wars(rules, whole_number("positions", positions, 1), as_seed(seed)))
