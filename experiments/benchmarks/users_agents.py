"""The speed of users' own agents, from files, each beside what it should cost little more than."""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from contenders import Round
from ratios import hardware, pinned, take_turns

from war_agents import PolicyAgent, save_model
from war_agents.user_code.fork_server import stop_servers
from war_env.precompile import compile_all
from war_experiments import duel

# The commit whose speed a class's marking is compared with: version 0.3.0.
_RELEASE = "8dbc7fe"
_GAMES, _STUDENTS = 262_144, 30

_BEST_OF = """
def strategy(view):
    return view.{0}.index(max(view.{0}))
strategy.observation_level = "{1}"
"""
_NETWORK = """
import torch
from torch.nn import Linear, Tanh
torch.manual_seed(1)
strategy = torch.nn.Sequential(Linear(13, 64), Tanh(), Linear(64, 64), Tanh(), Linear(64, 4))
"""
_FILES = {
    "table.py": "strategy = lambda view: 1 if view.tied_rank >= 9 else 0",
    "memory.py": _BEST_OF.format("expected", "memory"),
    "peek.py": _BEST_OF.format("peek", "peek"),
    "network.py": _NETWORK,
}


def duel_of(agent: str, games: int | None = _GAMES, workers: int = 1) -> Round:
    return lambda: duel(agent, "random", games=games, workers=workers).games


def forward_passes(forward: Callable[[Any], Any]) -> Round:
    """Only a network's passes over the batches of a duel, which are recorded beforehand."""
    import torch

    batches, games = [], _GAMES // 4

    def record(observations: Any) -> Any:
        batches.append(torch.tensor(observations))
        return np.zeros(len(observations), np.int64)

    duel(PolicyAgent(record), "random", games=games, workers=1)

    def run() -> int:
        with torch.no_grad():
            for batch in batches:
                forward(batch)
        return games

    return run


def network_passes() -> Round:
    variables: dict[str, Any] = {}
    exec(_NETWORK, variables)
    return forward_passes(variables["strategy"])


def model_passes() -> Round:
    """Save SB3's default PPO as model.zip. Its passes are those of its actor."""
    from stable_baselines3 import PPO

    from war_env.sb3 import WarVecEnv

    model = PPO("MlpPolicy", WarVecEnv(8), seed=1, device="cpu")
    save_model(model, "model.zip")
    policy = model.policy
    return forward_passes(lambda batch: policy.action_net(policy.mlp_extractor.policy_net(batch)))


def print_row(
    name: str, beside: str, times: list[tuple[float, float]], limit: float | None
) -> None:
    """`times` has the two times of each round."""
    ratios = [ours / theirs for ours, theirs in times]
    ours, theirs = (statistics.median(side) for side in zip(*times, strict=True))
    median = statistics.median(ratios)
    target = f"{limit:.3g}×{', missed' * (median > limit)}" if limit else "none"
    print(
        f"| {name} | {beside} | {ours:.3g} s | {theirs:.3g} s | **{median:.2f}×** "
        f"| {min(ratios):.2f}–{max(ratios):.2f} | {target} |",
        flush=True,
    )


def print_duels(rounds: int, only: str) -> None:
    # fmt: off
    rows: list[tuple[str, str, float | None, int, Callable[[], tuple[Round, Round]]]] = [
        ("a function at `table`", "`slot0`", 3, 1,
         lambda: (duel_of("table.py"), duel_of("slot0"))),
        ("a function at `memory`", "`counter`", 15, 1,
         lambda: (duel_of("memory.py", _GAMES // 2), duel_of("counter"))),
        ("a function at `peek`", "`counter`", 15, 1,
         lambda: (duel_of("peek.py", _GAMES // 2), duel_of("counter"))),
        ("a function at `table`, two workers", "one worker", 1 / 1.6, 2,
         lambda: (duel_of("table.py", None, 2), duel_of("table.py", None))),
        ("a torch network", "its forward passes", None, 1,
         lambda: (duel_of("network.py"), network_passes())),
        ("an SB3 model", "its forward passes", None, 1,
         lambda: (duel_of("model.zip"), model_passes())),
    ]
    # fmt: on
    for name, beside, limit, cores, contenders in rows:
        if only in name:
            with pinned(cores):
                rates = take_turns(*contenders(), rounds)
            stop_servers()  # A server's children would keep to its cores.
            print_row(name, beside, [(_GAMES / a, _GAMES / b) for a, b in rates], limit)


def mark_class(source: Path) -> tuple[float, float]:
    """The seconds in which the war-env in `source` marks the class, and how busy the cores are."""
    path = os.pathsep.join(str(source / folder) for folder in ("", "agents", "experiments"))
    command = [sys.executable, "-m", "war_experiments", "tournament", "class"]
    command += ["--against", "random", "--rules", "ordered", "--seed", "1"]
    variables = os.environ | {"PYTHONPATH": path}
    subprocess.run([*command, "--games", "2"], env=variables, capture_output=True, check=True)
    start, _ = time.perf_counter(), psutil.cpu_percent()
    subprocess.run(command, env=variables, capture_output=True, check=True)
    return time.perf_counter() - start, psutil.cpu_percent()


def print_class() -> None:
    Path("class").mkdir()
    for number in range(_STUDENTS):
        line = f"strategy = lambda view: {number % 4} if view.tied_rank >= {number % 13} else 3"
        Path(f"class/student{number}.py").write_text(line)
    checkout, release = Path(__file__).parents[2], Path("release").absolute()
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", checkout, release], check=True)
    subprocess.run(["git", "-C", release, "checkout", "--quiet", _RELEASE], check=True)
    (ours, busy), (theirs, _) = mark_class(checkout), mark_class(release)
    print_row(f"a class of {_STUDENTS}", "version 0.3.0", [(ours, theirs)], 1 / 3)
    print(f"\nThe class kept the cores {busy:.0f}% busy.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7, help="timed rounds for each pair")
    parser.add_argument("--only", default="", help="only the rows that contain this text")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"  # torch is timed on one core.
    compile_all()
    print(f"\n{hardware()}; the median of {options.rounds} rounds, for {_GAMES:,} games\n")
    print("| agent | beside | its time | the other's | ratio | spread | at most |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, code in _FILES.items():
            Path(name).write_text(code)
        print_duels(options.rounds, options.only)
        if options.only in "a class":
            print_class()


if __name__ == "__main__":
    main()
