"""Start-up times, how time grows with size, and memory. It needs Linux or macOS."""

import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable

import contenders as work
import numpy as np
from cold_starts import compile_seconds
from contenders import Round
from ratios import pinned, take_turns

from war_env import BatchEnv
from war_env.precompile import compile_all
from war_experiments import prove

_WAR = ("-m", "war_experiments")
_FIRST_STEP = (
    "from war_env import war_v0; env = war_v0.parallel_env(); env.reset(); "
    "env.step({'player_0': 0, 'player_1': 0})"
)


def seconds(*arguments: str) -> float:
    """How long a new Python process takes."""
    start, command = time.perf_counter(), [sys.executable, *arguments]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start


def warm_seconds(*arguments: str) -> float:
    return statistics.median([seconds(*arguments) for _ in range(4)][1:])


def peak_megabytes(*arguments: str) -> float:
    """Through a small process in between, since a child inherits its parent's peak."""
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = subprocess.check_output([sys.executable, "-c", between, sys.executable, *arguments])
    return int(printed.split()[-1]) / (1e6 if sys.platform == "darwin" else 1e3)


def growth(contender: Callable[[int], Round], size: int) -> float:
    """How many times as long ten times the size takes."""
    with pinned(1):
        rates = take_turns(contender(size), contender(10 * size), rounds=7)
    return statistics.median(10 * small / large for small, large in rates)


def bound_in_games() -> float:
    """The millions of games that `simulate` plays in the time of a bound of 0.01 points."""
    with pinned(1):
        rates = take_turns(
            lambda: int(prove(margin=0.0001, workers=1).holds), work.simulated_games(1, 10**6), 3
        )
    return statistics.median(games / bounds for bounds, games in rates) / 1e6


def kilobytes_a_game() -> float:
    """The peak of a step, at its worst: with eight players and eight slots."""
    games, actions = 10_000, np.zeros((10_000, 8), np.int8)
    BatchEnv(1).reset()
    tracemalloc.start()
    batch = BatchEnv(games, players=8, war_cards=8, observation_level="memory")
    batch.reset()
    batch.step(actions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / games / 1024


def memory_growth() -> float:
    """With three players, who have more views than the cache has room for."""
    code = (
        "from war_env import Rules; from war_experiments import duel; "
        "duel(lambda view: 0, 'random', Rules(players=3), {})"
    )
    return peak_megabytes("-c", code.format(2_000_000)) / peak_megabytes("-c", code.format(200_000))


def main() -> None:
    compile_all()
    long_duel = (*_WAR, "duel", "slot0", "random", "--games", "100000000")
    measures: list[tuple[str, Callable[[], float], str, float]] = [
        ("`war no-edge`, warm, all cores", lambda: warm_seconds(*_WAR, "no-edge"), " s", 20),
        ("compiling for it, once", compile_seconds, " s", 30),
        ("a bound of 0.01 points, in games of `simulate`", bound_in_games, "M", 3),
        ("`war --help`", lambda: warm_seconds(*_WAR, "--help"), " s", 1),
        (
            "from starting Python to an env's first step",
            lambda: warm_seconds("-c", _FIRST_STEP),
            " s",
            1.5,
        ),
        (
            "`simulate`, ten times the games",
            lambda: growth(lambda n: work.simulated_games(1, n), 131_072),
            "×",
            11,
        ),
        (
            "`duel`, ten times the games",
            lambda: growth(lambda n: work.duel_games("slot0", n), 131_072),
            "×",
            11,
        ),
        (
            "`make_vec`, ten times 4,096 envs",
            lambda: growth(lambda n: work.vector_steps(n, 100), work.ENVS),
            "×",
            11,
        ),
        ("memory for a game of a batch", kilobytes_a_game, " KB", 8),
        ("memory of a function's duel, ten times the games", memory_growth, "×", 1.1),
        ("memory of a duel of 100 million games", lambda: peak_megabytes(*long_duel), " MB", 500),
    ]
    print("\n| what | measured | limit |\n|---|---|---|")
    for name, measure, unit, limit in measures:
        value = measure()
        print(
            f"| {name} | {value:.3g}{unit} | {limit:g}{unit}{', missed' * (value > limit)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
