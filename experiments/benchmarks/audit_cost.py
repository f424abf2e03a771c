"""What an audit costs beyond its trainings: a step compared with CartPole's, and its CPU time."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium
from planted_bugs import SPACES, decoy_maker, layout_of

from war_experiments.audits import planning
from war_experiments.audits.checks.time_limits import LIMIT
from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.pettingzoo_env import AECDecoyEnv, ParallelDecoyEnv

STEPS, ROUNDS = 5_000, 7
LEARNER = Path(__file__).with_name("small_learners.py")
# The audit as users start it. The trainings are other processes, so their time is not counted.
AUDIT = """
import atexit, resource, sys, time
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
atexit.register(lambda: print(f"{time.process_time():.1f} s of CPU, {peak()} MB", file=sys.stderr))
from war_experiments.cli import main
main()
"""

PRINTS = """
import runpy, sys, threading
def print_for_ever():
    while True:
        print("x" * 10_000)
threading.Thread(target=print_for_ever, daemon=True).start()
sys.argv.pop(0)
sys.path.insert(0, sys.argv[0].rpartition("small")[0])
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def seconds_per_move(env: Any, action: Any) -> float:
    """CPU time, including resets."""
    env.reset(seed=1)
    start = time.process_time()
    if isinstance(env, AECDecoyEnv):
        for _ in range(STEPS):
            _, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.reset()
            else:
                env.step(action)
    elif isinstance(env, ParallelDecoyEnv):
        for _ in range(STEPS // 2):
            env.step(dict.fromkeys(env.agents, action))
            if not env.agents:
                env.reset()
    else:
        for _ in range(STEPS):
            if any(env.step(action)[2:4]):
                env.reset()
    return (time.process_time() - start) / STEPS


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ[ledger.FOLDER] = folder
        ledger.assign(Path(folder), ledger.Assignment(planning.trial_of([LIMIT]), ""))
        cart_pole = gymnasium.make("CartPole-v1")
        for interface, space in itertools.product(("Gymnasium", "Parallel", "AEC"), SPACES):
            layout = layout_of(space)
            env, action = decoy_maker(interface, layout)(), layout.action_space.sample()
            ratio = statistics.median(
                seconds_per_move(env, action) / seconds_per_move(cart_pole, 0)
                for _ in range(ROUNDS)
            )
            print(f"{interface:10}{space:12}{ratio:.2f} times a step of CartPole-v1")

        audit = [sys.executable, "-c", AUDIT, "audit", "--out", f"{folder}/audit.html", "--"]
        for name, prefix in (("a quiet script", []), ("one that prints for ever", ["-c", PRINTS])):
            command = [*audit, sys.executable, *prefix, str(LEARNER), "CartPole-v1"]
            result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=folder)
            print(f"The audit of {name}, with its page: {result.stderr.splitlines()[-1]}")


if __name__ == "__main__":
    main()
