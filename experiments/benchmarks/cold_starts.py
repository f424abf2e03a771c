"""What an empty cache costs: for a first game, and for `war no-edge`."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

_WAR = ("-m", "war_experiments")
_PETTINGZOO = """
import sys
from war_env import war_v0
env = war_v0.parallel_env()
env.reset(seed=int(sys.argv[1]))
while env.agents:
    env.step(dict.fromkeys(env.agents, 0))
"""
_GYMNASIUM = """
import sys, gymnasium
env = gymnasium.make("war_env:war_env/War-v0")
env.reset(seed=int(sys.argv[1]))
while not any(env.step(0)[2:4]):
    pass
"""
# Each takes a seed as its last argument.
_FIRST_GAMES = {
    "PettingZoo Parallel": ("-c", _PETTINGZOO),
    "`gymnasium.make`": ("-c", _GYMNASIUM),
    "`war play`": (*_WAR, "play", "--seed"),
    "`war watch`": (*_WAR, "watch", "--seed"),
}
_KEYS = "1" * 1000  # For `war play`: the first card in every war, and then no rematch.
_COLD_LIMIT, _COMPILE_LIMIT = 3, 0.5


def seconds(arguments: Sequence[str], cache: str, source: Path | None = None) -> float:
    """How long a new Python takes with this cache, and with the project in `source` if given."""
    variables = os.environ | {"NUMBA_CACHE_DIR": cache}
    if source:
        roots = (source, source / "agents", source / "experiments")
        variables["PYTHONPATH"] = os.pathsep.join(str(root.absolute()) for root in roots)
    command, start = [sys.executable, *arguments], time.perf_counter()
    subprocess.run(
        command, cwd=cache, env=variables, input=_KEYS.encode(), capture_output=True, check=True
    )
    return time.perf_counter() - start


def cold_and_warm(arguments: Sequence[str], full_cache: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as empty:
        return seconds(arguments, empty), seconds(arguments, full_cache)


def compile_seconds(source: Path | None = None) -> float:
    """What `war no-edge` takes with an empty cache, beyond what it takes the second time."""
    command = (*_WAR, "no-edge", "--games", "2", "--seed", "1")
    with tempfile.TemporaryDirectory() as cache:
        return seconds(command, cache, source) - seconds(command, cache, source)


def compared(times: Sequence[tuple[float, float]]) -> tuple[float, float, float, str]:
    """The medians of the first times, of the second and of their ratios; and the ratios' spread."""
    ones, others = zip(*times, strict=True)
    ratios = [first / second for first, second in times]
    first, second, ratio = map(statistics.median, (ones, others, ratios))
    return first, second, ratio, f"{min(ratios):.2f}–{max(ratios):.2f}"


def print_first_games(rounds: int) -> None:
    print("\n| from starting Python to the end of a game | cold | warm | ratio | spread | limit |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as full_cache:
        seconds(("-m", "war_env.precompile"), full_cache)
        for name, arguments in _FIRST_GAMES.items():
            times = [cold_and_warm((*arguments, str(seed)), full_cache) for seed in range(rounds)]
            cold, warm, median, spread = compared(times)
            print(
                f"| {name} | {cold:.2f} s | {warm:.2f} s | **{median:.2f}×** | {spread} "
                f"| {_COLD_LIMIT}×{', missed' * (median > _COLD_LIMIT)} |",
                flush=True,
            )


def print_compiling_beside(source: Path, rounds: int) -> None:
    times = [(compile_seconds(), compile_seconds(source)) for _ in range(rounds)]
    ours, theirs, median, spread = compared(times)
    print(
        f"Compiling for `war no-edge`: {ours:.1f} s beside {theirs:.1f} s, or {median:.2f}× "
        f"({spread}); the limit beside 0.2.0 is {_COMPILE_LIMIT}×"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="rounds for each row")
    parser.add_argument(
        "--beside", type=Path, help="only compare compile times, with the checkout in this folder"
    )
    options = parser.parse_args()
    if options.beside:
        print_compiling_beside(options.beside, options.rounds)
    else:
        print_first_games(options.rounds)


if __name__ == "__main__":
    main()
