"""An exhaustive check, on the real engine, that the action cannot change what happens next."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env import Rules
from war_env.checks import whole_number
from war_env.engine.battle import flip_laid_card
from war_env.engine.compiler import kernel
from war_env.engine.record import GAME, NO_CARD, RANK_SHIFT, Game
from war_env.episodes import Episodes
from war_env.rules import MAX_WAR_CARDS, as_rules
from war_env.seeds import as_seed, deal_stream
from war_env.settings import Settings

_POSITIONS = 3000
# Eight cards have 40,320 orderings, so the default is fewer positions where they are that costly.
_MOST_FLIPS = 10_000_000
_GAMES = 256
_MOST_STEPS_WITHOUT_WAR = 50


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
    orderings = {
        count: _orderings(count, rules.war_flip == "mixed")
        for count in range(1, rules.war_cards + 1)
    }
    if positions is None:
        cost = 2 * rules.war_cards * len(orderings[rules.war_cards])
        positions = min(_POSITIONS, math.ceil(_MOST_FLIPS / cost))
    wanted = whole_number("positions", positions, 1)

    table = np.zeros(1, GAME)
    # With odd random weights, two records that differ share a digest by a chance of about 2**-48.
    weights = np.random.default_rng(0).integers(2**64, size=GAME.itemsize // 2, dtype=np.uint64) | 1
    found = fighters = flips = failures = different = 0
    for position in itertools.islice(_war_positions(rules, as_seed(seed)), wanted):
        found += 1
        for seat in np.flatnonzero(position["fighting"][0]).tolist():
            laid = position["laid"][0, seat, : position["laid_count"][0, seat]]
            digests = np.empty((rules.war_cards, len(orderings[len(laid)])), np.uint64)
            orders = np.ascontiguousarray(laid[orderings[len(laid)]])
            raw = position.view(np.uint16)
            _flip_every_way(table, raw, table.view(np.uint16), seat, orders, weights, digests)
            digests.sort(axis=1)
            fighters += 1
            flips += digests.size
            failures += bool((digests != digests[0]).any())
            different += len(set(laid.tolist())) > 1
    return Proof(found, fighters, flips, failures, different)


def _orderings(count: int, mixed: bool) -> NDArray[np.int64]:
    return np.array(list(itertools.permutations(range(count))) if mixed else [range(count)])


def _war_positions(rules: Rules, seed: int) -> Iterator[NDArray[np.void]]:
    """Records of games at a war, each as an array of one, with the cards cut down to ranks."""
    episodes = Episodes(Settings(rules), _GAMES, roles=1)
    rows, step = episodes.all_rows, episodes.new_step()
    episodes.seed(rows, (deal_stream(seed, row) for row in range(_GAMES)))
    idle = 0
    while idle < _MOST_STEPS_WITHOUT_WAR:  # Under some rules there are no wars.
        episodes.advance(rows, np.zeros((_GAMES, 0), np.int64), step)
        games = episodes.records["game"]
        wars = games[games["depth"] > 0].astype(GAME)
        idle = 0 if len(wars) else idle + 1
        for name in ("pile", "pot", "laid", "face_up"):
            wars[name] = wars[name] >> RANK_SHIFT << RANK_SHIFT
        yield from (wars[index : index + 1] for index in range(len(wars)))


@kernel
def _flip_every_way(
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
