"""Two-player War as a Markov decision process, for a `player_0` who sees every card.

The engine samples random outcomes, and this model lists each outcome with its probability. So it
is a second implementation of the rules, and the tests check that the two agree.
"""

import functools
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from war_env import Rules

# Cards are bytes of ranks, top card first. A state is its stage, then both piles, both side piles
# and both stakes. At the stage POT_0 or POT_1, that player is about to shuffle the first stake.
State: TypeAlias = tuple[int, bytes, bytes, bytes, bytes, bytes, bytes]
Outcomes: TypeAlias = list[tuple[State, float]]
BATTLE, TIE, POT_0, POT_1 = range(4)

# The terminal states. They are the first three states of every model, in this order.
WON, LOST, DRAWN = ENDS = tuple((stage, b"", b"", b"", b"", b"", b"") for stage in (-1, -2, -3))


@dataclass(frozen=True, eq=False)
class Model:
    number: dict[State, int]
    first_row: NDArray[np.int64]
    """Each state's first row in `moves`. A state has a row for each distinct action's outcomes."""
    moves: sparse.csr_array
    """[rows, states]: the transition probabilities."""


def start(hands: Sequence[Iterable[int]]) -> State:
    return BATTLE, bytes(hands[0]), bytes(hands[1]), b"", b"", b"", b""


def orderings(cards: bytes) -> list[bytes]:
    """The distinct orders of some cards. A shuffle makes them equally likely."""
    if len(cards) < 2:
        return [cards]
    return [
        bytes([first]) + rest
        for first in sorted(set(cards))
        for rest in orderings(cards.replace(bytes([first]), b"", 1))
    ]


def build(rules: Rules, starts: Iterable[State]) -> Model:
    """All reachable states, with their transitions."""
    game = Game(rules)
    states = list(dict.fromkeys([*ENDS, *starts]))
    number = {state: index for index, state in enumerate(states)}
    first_row, row_ends, columns, chances = array("q"), array("q", [0]), array("i"), array("d")
    for state in states:  # The list grows as new states turn up.
        first_row.append(len(row_ends) - 1)
        choices = game.choices(state)
        for index, outcomes in enumerate(choices):
            if index and outcomes in choices[:index]:
                continue
            for following, chance in outcomes:
                column = number.setdefault(following, len(states))
                if column == len(states):
                    states.append(following)
                columns.append(column)
                chances.append(chance)
            row_ends.append(len(columns))
    parts = (np.asarray(chances), np.asarray(columns), np.asarray(row_ends))
    moves = sparse.csr_array(parts, shape=(len(row_ends) - 1, len(states)))
    return Model(number, np.asarray(first_row), moves)


class Game:
    """The transition function. `player_1` chooses at random."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._keeps_order = rules.pickup in ("winner_first", "winner_last", "seat_order")
        self._shuffles = functools.cache(orderings)
        self._flips = functools.cache(self._list_flips)
        self._random_flips = functools.cache(self._list_random_flips)

    def choices(self, state: State) -> list[Outcomes]:
        """The outcomes of each action; a single list if `player_0` has no choice."""
        stage, pile_0, pile_1, side_0, side_1, stake_0, stake_1 = state
        if stage < 0:
            return [[(state, 1.0)]]
        if stage >= POT_0:
            return [self._shuffle_pot(stage - POT_0, pile_0, pile_1, stake_0)]
        if stage == TIE and (end := self._short_war(len(pile_0 + side_0), len(pile_1 + side_1))):
            return [[(end, 1.0)]]

        count = 1 if stage == BATTLE else self._rules.war_cards
        if side_0 and len(pile_0) < count:
            return [self._shuffle_side_pile(state, 0)]
        if side_1 and len(pile_1) < count:
            return [self._shuffle_side_pile(state, 1)]
        rest = pile_0[count:], pile_1[count:], side_0, side_1
        if stage == BATTLE:
            after = self._after_flip(*rest, pile_0[:1], pile_1[:1])
            # Most states are plain battles, so skipping their POT stage halves the model.
            return self.choices(after) if after[0] >= POT_0 else [[(after, 1.0)]]

        by_flips: dict[tuple[tuple[bytes, float], ...], Outcomes] = {}
        for action in range(count):
            if (flips := self._flips(pile_0[:count], action)) not in by_flips:
                by_flips[flips] = [
                    (self._after_flip(*rest, stake_0 + mine, stake_1 + theirs), chance * other)
                    for mine, chance in flips
                    for theirs, other in self._random_flips(pile_1[:count])
                ]
        return [by_flips[self._flips(pile_0[:count], action)] for action in range(count)]

    def _short_war(self, held_0: int, held_1: int) -> State | None:
        """The terminal state, if any. With two players, dropping out of a war loses the game."""
        rules, most, fewest = self._rules, max(held_0, held_1), min(held_0, held_1)
        if most == 0 or (rules.short_war == "draw" and fewest < rules.war_cards):
            return DRAWN
        if fewest < (1 if rules.short_war == "last_card" else min(rules.war_cards, most)):
            return WON if held_0 > held_1 else LOST
        return None

    def _list_flips(self, laid: bytes, action: int) -> tuple[tuple[bytes, float], ...]:
        """The cards that an action can add to the stake (flipped card last), with probabilities."""
        orders = self._shuffles(laid) if self._rules.war_flip == "mixed" else [laid]
        slot = len(laid) - 1 if self._rules.war_flip == "last" else action % len(laid)
        added: Counter[bytes] = Counter()
        for order in orders:
            unflipped = order[:slot] + order[slot + 1 :]
            unflipped = unflipped if self._keeps_order else bytes(sorted(unflipped))
            added[unflipped + order[slot : slot + 1]] += 1
        return tuple((cards, ways / len(orders)) for cards, ways in sorted(added.items()))

    def _list_random_flips(self, laid: bytes) -> tuple[tuple[bytes, float], ...]:
        chances: dict[bytes, float] = {}
        for action in range(self._rules.war_cards):
            for cards, chance in self._flips(laid, action):
                chances[cards] = chances.get(cards, 0) + chance / self._rules.war_cards
        return tuple(chances.items())

    def _after_flip(
        self, pile_0: bytes, pile_1: bytes, side_0: bytes, side_1: bytes, mine: bytes, theirs: bytes
    ) -> State:
        if mine[-1] == theirs[-1]:
            if not self._keeps_order:
                mine, theirs = bytes(sorted(mine + theirs)), b""
            return TIE, pile_0, pile_1, side_0, side_1, mine, theirs

        i_won, pickup = mine[-1] > theirs[-1], self._rules.pickup
        if i_won and not (pile_1 or side_1):
            return WON
        if not i_won and not (pile_0 or side_0):
            return LOST
        theirs_first = pickup == ("winner_last" if i_won else "winner_first")
        pot = theirs + mine if theirs_first else mine + theirs
        if pickup == "shuffled":
            return POT_0 if i_won else POT_1, pile_0, pile_1, b"", b"", bytes(sorted(pot)), b""
        if pickup == "high_first":
            pot = bytes(sorted(pot, reverse=True))
        if pickup == "reshuffle" and i_won:
            side_0 = bytes(sorted(side_0 + pot))
        elif pickup == "reshuffle":
            side_1 = bytes(sorted(side_1 + pot))
        elif i_won:
            pile_0 += pot
        else:
            pile_1 += pot
        return BATTLE, pile_0, pile_1, side_0, side_1, b"", b""

    def _shuffle_pot(self, winner: int, pile_0: bytes, pile_1: bytes, pot: bytes) -> Outcomes:
        orders = self._shuffles(pot)
        chance = 1 / len(orders)
        if winner == 0:
            return [((BATTLE, pile_0 + o, pile_1, b"", b"", b"", b""), chance) for o in orders]
        return [((BATTLE, pile_0, pile_1 + o, b"", b"", b"", b""), chance) for o in orders]

    def _shuffle_side_pile(self, state: State, seat: int) -> Outcomes:
        stage, pile_0, pile_1, side_0, side_1, mine, theirs = state
        orders = self._shuffles(side_1 if seat else side_0)
        chance = 1 / len(orders)
        if seat == 0:
            return [
                ((stage, pile_0 + o, pile_1, b"", side_1, mine, theirs), chance) for o in orders
            ]
        return [((stage, pile_0, pile_1 + o, side_0, b"", mine, theirs), chance) for o in orders]
