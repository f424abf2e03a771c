"""Totals over any number of simulated games, in constant memory."""

import contextlib
from dataclasses import dataclass

import numpy as np

from war_env import Rules
from war_env.hands.packing import Hands
from war_env.simulation import simulate_in_parts
from war_experiments.output.progress import Progress, no_progress


@dataclass(frozen=True)
class Summary:
    games: int
    battles_mean: float
    wars_mean: float
    wins: tuple[int, ...]
    draws: int
    unfinished: int


def summarize(
    rules: Rules,
    games: int,
    seed: int,
    workers: int | None = None,
    hands: Hands | None = None,
    progress: Progress = no_progress,
) -> Summary:
    """Add up the games that `simulate` would return."""
    wins = np.zeros(rules.players + 1, np.int64)
    battles = wars = unfinished = 0
    with contextlib.closing(simulate_in_parts(rules, games, seed, workers, hands)) as parts:
        for part in parts:
            wins += np.bincount(part.winner + 1, minlength=len(wins))
            battles += int(part.battles.sum(dtype=np.int64))
            wars += int(part.wars.sum(dtype=np.int64))
            unfinished += int(part.unfinished.sum())
            progress(int(wins.sum()) / games)
    nobody, *by_seat = wins.tolist()
    return Summary(
        games, battles / games, wars / games, tuple(by_seat), nobody - unfinished, unfinished
    )
