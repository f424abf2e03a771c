"""Speed beside the peers: each pair takes turns on one core, and the ratios are compared."""

import argparse
import contextlib
import os
import platform
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import contenders as work
from contenders import Round
from llvmlite import binding

from war_env import war_v0
from war_env.precompile import compile_all
from war_env.support.machine import worker_count


@dataclass(frozen=True)
class Pair:
    ours: str
    beside: str
    unit: str
    target: float | None
    our_work: Callable[[], Round]
    their_work: Callable[[], Round]
    cores: int = 1


def _rps() -> Any:
    from pettingzoo.classic.rps import rps

    return rps


def _pairs() -> list[Pair]:
    games, vector = work.simulated_games, work.vector_steps
    gym = partial(work.gymnasium_steps, "war_env/War-v0")
    vector_name, long_run = f"`make_vec`, {work.ENVS:,} envs", 2**19
    # fmt: off
    return [
        Pair("`simulate`", "yardstick.c", "games", 2.1, games, work.yardstick),
        Pair("`simulate`, two workers", "one worker", "games", 1.8,
             partial(games, 2, long_run), partial(games, 1, long_run), cores=2),
        Pair("`simulate`, four players", "two players", "battles", 0.25,
             partial(work.simulated_battles, 4), partial(work.simulated_battles, 2)),
        Pair("`duel`, `slot0`", "yardstick.c", "games", 1.2,
             partial(work.duel_games, "slot0"), work.yardstick),
        Pair("`duel`, `counter`", "yardstick.c", "games", 0.75,
             partial(work.duel_games, "counter"), work.yardstick),
        Pair(vector_name, "Pgx Kuhn poker", "steps", 1.5,
             vector, partial(work.pgx_steps, "kuhn_poker")),
        Pair(vector_name, "Pgx Leduc hold'em", "steps", 3,
             vector, partial(work.pgx_steps, "leduc_holdem")),
        Pair(vector_name, "EnvPool Blackjack", "steps", None,
             vector, partial(work.envpool_steps, "Blackjack-v1")),
        *(Pair(f"`{name}`, 16,384 games, two workers", "one worker", "steps", 1.5,
               partial(steps, 16_384, 150, 2), partial(steps, 16_384, 150, 1), cores=2)
          for name, steps in (("make_vec", vector), ("BatchEnv", work.batch_steps))),
        Pair("PettingZoo Parallel", "`rps_v2` Parallel", "steps", 14,
             lambda: work.parallel_steps(war_v0.parallel_env()),
             lambda: work.parallel_steps(_rps().parallel_env())),
        Pair("PettingZoo AEC", "`rps_v2` AEC", "steps", 2,
             lambda: work.aec_steps(war_v0.env()), lambda: work.aec_steps(_rps().env())),
        Pair("`gymnasium.make`", "`Blackjack-v1`", "steps", 5,
             gym, partial(work.gymnasium_steps, "Blackjack-v1")),
        Pair("`gymnasium.make`", "POPGym HigherLower", "steps", 1.3,
             gym, partial(work.gymnasium_steps, "popgym:popgym-HigherLowerEasy-v0")),
    ]
    # fmt: on


@contextlib.contextmanager
def pinned(cores: int) -> Iterator[None]:
    """Keep this thread, and the threads and processes that it starts, to so many cores."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[-cores:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def take_turns(ours: Round, theirs: Round, rounds: int) -> list[tuple[float, float]]:
    """The two rates in each round. An untimed round comes first, so that nothing is compiling."""

    def rate(contender: Round) -> float:
        start = time.perf_counter()
        return contender() / (time.perf_counter() - start)

    return [(rate(ours), rate(theirs)) for _ in range(rounds + 1)][1:]


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        name = next(line for line in lines if line.startswith("model name")).split(": ")[1]
    built_for = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
    return (
        f"{name} (code for {built_for}), {worker_count(None)} cores, {platform.system()}, "
        f"Python {platform.python_version()}"
    )


def _figure(rate: float) -> str:
    return f"{rate / 1e6:.3g}M" if rate >= 1e6 else f"{float(f'{rate:.3g}'):,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="timed rounds for each pair")
    parser.add_argument("--only", default="", help="only the rows that contain this text")
    options = parser.parse_args()
    compile_all()
    print(f"{hardware()}; the median of {options.rounds} rounds\n")
    print("| ours | beside | our rate | its rate | ratio | spread | target |")
    print("|---|---|---|---|---|---|---|")
    for pair in _pairs():
        if options.only not in pair.ours + pair.beside:
            continue
        with pinned(pair.cores):
            rates = take_turns(pair.our_work(), pair.their_work(), options.rounds)
        ratios = [ours / theirs for ours, theirs in rates]
        ours, theirs = (_figure(statistics.median(side)) for side in zip(*rates, strict=True))
        median = statistics.median(ratios)
        target = f"{pair.target:g}×{', missed' * (median < pair.target)}" if pair.target else "none"
        print(
            f"| {pair.ours} | {pair.beside} | {ours} {pair.unit}/s | {theirs} | **{median:.2f}×** "
            f"| {min(ratios):.2f}–{max(ratios):.2f} | {target} |",
            flush=True,
        )
    print("\nThe peers play other games, and one of our steps plays about 16 battles.")


if __name__ == "__main__":
    main()
