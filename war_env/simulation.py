"""Whole games with random choices: one in detail, or millions as arrays."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from war_env.engine.record import new_games
from war_env.hands.packing import NO_HANDS, Hands, check_hands, pack_hands
from war_env.kernels.for_simulation import play_games, read_deals
from war_env.rules import Rules, as_rules
from war_env.snapshot import take_snapshot
from war_env.support.checks import whole_number
from war_env.support.machine import fits_in_memory, worker_count
from war_env.support.seeds import as_seed, deal_stream
from war_env.support.threads import Heartbeat, map_on_threads, never_cancel

_GAMES_PER_JOB = 8192


@dataclass(frozen=True)
class GameResult:
    """How one game ended.

    Attributes:
        result: "win", "draw", or "unfinished" at `max_battles`.
        winner: A seat, or None.
        battles: The battles that were played.
        wars: The wars that were fought.
        piles: The ranks in each seat's pile, top card first.
    """

    result: Literal["win", "draw", "unfinished"]
    winner: int | None
    battles: int
    wars: int
    piles: list[list[int]]


@dataclass(frozen=True, eq=False)
class Simulation:
    """The results of many games, as arrays with an entry for each game.

    Attributes:
        winner: A seat, or -1 where nobody won.
        unfinished: Whether the game was stopped at `max_battles`.
        battles: The battles that were played.
        wars: The wars that were fought.
    """

    winner: NDArray[np.int8]
    unfinished: NDArray[np.bool_]
    battles: NDArray[np.int32]
    wars: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.winner)


def play_game(
    rules: Rules | str = "choose", seed: int | None = None, hands: Hands | None = None
) -> GameResult:
    """Play one game with random choices.

    Args:
        rules: A `Rules`, or a preset's name.
        seed: Makes the game repeatable; None draws a new one.
        hands: The ranks of each player's cards, top card first; None deals the deck.
    """
    rules = as_rules(rules)
    table, stream = new_games(rules, 1), deal_stream(as_seed(seed))
    play_games.without_waiting(table, stream, 0, _packed(hands, rules), *_arrays(_empty_results(1)))
    end = take_snapshot(table[0])
    result = cast(Literal["win", "draw", "unfinished"], end.result)
    return GameResult(result, end.winner, end.battles, end.wars, end.piles)


def simulate(
    rules: Rules | str = "choose",
    games: int = 100_000,
    seed: int | None = None,
    workers: int | None = None,
    hands: Hands | None = None,
) -> Simulation:
    """Play many games with random choices.

    Args:
        rules: A `Rules`, or a preset's name.
        games: How many to play.
        seed: Makes the games repeatable. Game 0 matches `play_game` with the same seed.
        workers: Threads to play on, by default one for each core. The games do not depend on it.
        hands: The ranks that every game starts from, top card first; None deals the deck.
    """
    games = whole_number("games", games, 1)
    fits_in_memory("games", games, sum(array.itemsize for array in _arrays(_empty_results(0))))
    whole, done = _empty_results(games), 0
    for part in simulate_in_parts(rules, games, seed, workers, hands):
        for array, piece in zip(_arrays(whole), _arrays(part), strict=True):
            array[done : done + len(part)] = piece
        done += len(part)
    return whole


def simulate_in_parts(
    rules: Rules | str, games: int, seed: int | None, workers: int | None, hands: Hands | None
) -> Generator[Simulation, None, None]:
    """The games of `simulate`, a few thousand at a time."""
    checked = as_rules(rules)
    games = whole_number("games", games, 1, 10**15)
    stream, packed = deal_stream(as_seed(seed)), _packed(hands, checked)

    def play_part(first: int, heartbeat: Heartbeat) -> Simulation:
        part = _empty_results(min(_GAMES_PER_JOB, games - first))
        _play(new_games(checked, 1), stream, first, packed, part, heartbeat)
        return part

    # Compile here, where Ctrl-C can interrupt it.
    _play(new_games(checked, 1), stream, 0, packed, _empty_results(0), never_cancel)
    return map_on_threads(play_part, range(0, games, _GAMES_PER_JOB), worker_count(workers))


def first_hands(rules: Rules, seed: int, games: range) -> NDArray[np.int64]:
    """[2, games]: `player_0`'s aces and its sum of ranks, as `simulate` deals these games."""
    found = np.zeros((2, len(games)), np.int64)
    read_deals(new_games(rules, 1), deal_stream(seed), games.start, NO_HANDS, *found)
    return found


def _packed(hands: Hands | None, rules: Rules) -> NDArray[np.uint16]:
    return NO_HANDS if hands is None else pack_hands(check_hands(hands, rules.players))


def _empty_results(games: int) -> Simulation:
    return Simulation(*(np.empty(games, kind) for kind in (np.int8, bool, np.int32, np.int32)))


def _arrays(games: Simulation) -> tuple[NDArray[Any], ...]:
    return games.winner, games.unfinished, games.battles, games.wars


def _play(
    table: NDArray[np.void],
    stream: np.uint64,
    first: int,
    hands: NDArray[np.uint16],
    out: Simulation,
    heartbeat: Heartbeat,
) -> None:
    done = 0
    while True:
        rest = [array[done:] for array in _arrays(out)]
        done += play_games(table, stream, first + done, hands, *rest)
        if done == len(out):
            return
        heartbeat()
