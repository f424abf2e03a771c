"""Checking, on the real engine, that the action cannot change what happens next."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from war_env._support.seeds import deal_stream
from war_env.engine.record import GAME, RANK_SHIFT
from war_env.episodes import Episodes
from war_env.kernels.for_symmetry import flip_every_way
from war_env.rules import Rules
from war_env.settings import Settings

_GAMES = 256
_MOST_STEPS_WITHOUT_WAR = 50


def check_wars(rules: Rules, wanted: int, seed: int) -> tuple[int, ...]:
    orderings = {
        count: _orderings(count, rules.war_flip == "mixed")
        for count in range(1, rules.war_cards + 1)
    }
    table = np.zeros(1, GAME)
    # With odd random weights, two records that differ share a digest by a chance of about 2**-48.
    weights = np.random.default_rng(0).integers(2**64, size=GAME.itemsize // 2, dtype=np.uint64) | 1
    found = fighters = flips = failures = different = 0
    for position in itertools.islice(_war_positions(rules, seed), wanted):
        found += 1
        for seat in np.flatnonzero(position["fighting"][0]).tolist():
            laid = position["laid"][0, seat, : position["laid_count"][0, seat]]
            digests = np.empty((rules.war_cards, len(orderings[len(laid)])), np.uint64)
            orders = np.ascontiguousarray(laid[orderings[len(laid)]])
            raw = position.view(np.uint16)
            flip_every_way(table, raw, table.view(np.uint16), seat, orders, weights, digests)
            digests.sort(axis=1)
            fighters += 1
            flips += digests.size
            failures += bool((digests != digests[0]).any())
            different += len(set(laid.tolist())) > 1
    return found, fighters, flips, failures, different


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
