"""Solving the model, by value iteration on sparse matrices."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from war_env import Rules
from war_env.rules import as_rules
from war_env.support.checks import InputError
from war_experiments.evidence.solver.model import ENDS, Model, build, orderings, start
from war_experiments.output.progress import Progress, no_progress

_MAX_CARDS = 12
_MAX_POSITIONS = 1_100_000
# Values that rise by less than this in a sweep are within about 1e-11 of their limit.
_TOLERANCE = 1e-13


@dataclass(frozen=True)
class Solution:
    """The best and the worst score that `player_0` can have against `random`, over all deals.

    Attributes:
        best: The score of perfect play.
        worst: The score of the worst possible play.
        states: The number of reachable states.
    """

    best: float
    worst: float
    states: int


def solve(rules: Rules | str, *, progress: Progress = no_progress) -> Solution:
    """Solve a small two-player game for a player who knows where every card lies.

    Only the order of cards that have just been mixed for a war is hidden. A game without end
    scores 0.5, and `max_battles` does not apply.

    Args:
        rules: Rules for two players and at most 12 cards.
        progress: Called now and then with the share of the work that is done.
    """
    rules = as_rules(rules)
    _check_size(rules)
    progress(0.05)
    deck = bytes([*range(2, rules.ranks + 2)] * rules.suits + [rules.ranks + 2] * rules.jokers)
    dealt = (order[: rules.cards_dealt] for order in orderings(deck))
    deals = [start((cards[0::2], cards[1::2])) for cards in dealt]
    model = build(rules, deals)
    progress(0.5)
    rows = [model.number[deal] for deal in deals]
    best, worst = (float(values[rows].mean()) for values in best_and_worst(model))
    return Solution(best, worst, len(model.number) - len(ENDS))


def best_and_worst(model: Model) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The best and the worst value of each state."""
    endless = _can_avoid_ending(model)
    return _maximise(model, endless, (1, 0, 0.5)), 1 - _maximise(model, endless, (0, 1, 0.5))


def _check_size(rules: Rules) -> None:
    if rules.players != 2:
        raise InputError(f"the solver takes 2 players, not {rules.players}")
    orders = math.factorial(rules.deck_size) // (
        math.factorial(rules.suits) ** rules.ranks * math.factorial(rules.jokers)
    )
    # Each order of the cards, cut anywhere; side piles about double the count.
    positions = orders * (rules.cards_dealt - 1) * (2 if rules.pickup == "reshuffle" else 1)
    if rules.deck_size > _MAX_CARDS or positions > _MAX_POSITIONS:
        raise InputError(
            f"a deck of {rules.deck_size} cards in {rules.ranks} ranks has about {positions:.2g} "
            f"positions; the solver's limit is {_MAX_POSITIONS:,} positions and {_MAX_CARDS} cards "
            "(5 ranks in 2 suits just fit; try --ranks 4 --suits 2 --war-cards 2)"
        )


def _can_avoid_ending(model: Model) -> NDArray[np.bool_]:
    """The states from which `player_0` can make sure that the game never ends."""
    may_end = np.arange(len(model.first_row)) < len(ENDS)
    while True:
        updated: NDArray[np.bool_] = np.minimum.reduceat(model.moves @ may_end, model.first_row) > 0
        if (updated == may_end).all():
            return ~updated
        may_end = updated


def _maximise(
    model: Model, endless: NDArray[np.bool_], payoffs: tuple[float, ...]
) -> NDArray[np.float64]:
    """Value iteration from below. Never ending the game is worth 0.5.

    Starting from 0.5 everywhere would be wrong: a player could then wait in a cycle, and time a
    gamble so that only its wins fall within the horizon.
    """
    values = np.where(endless, 0.5, 0.0)
    values[: len(ENDS)] = payoffs
    while True:
        updated: NDArray[np.float64] = np.maximum.reduceat(model.moves @ values, model.first_row)
        if (updated - values).max() < _TOLERANCE:
            return updated
        values = updated
