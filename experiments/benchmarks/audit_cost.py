"""What an audit costs beyond its trainings: a step compared with CartPole's, and its CPU time."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium

from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.multi_agent import AECTrialEnv, ParallelTrialEnv
from war_experiments.audits.envs.single_agent import TrialEnv
from war_experiments.audits.envs.trial_specs import FOR_ONE_AGENT, FOR_TWO_AGENTS

STEPS, ROUNDS = 5_000, 7
LEARNER = Path(__file__).with_name("small_learners.py")
# The audit as users start it. The trainings are other processes, so their time is not counted.
AUDIT = """
import atexit, sys, time
atexit.register(lambda: print(time.process_time(), file=sys.stderr))
from war_experiments.cli import main
main()
"""


def seconds_per_move(env: Any) -> float:
    """CPU time, including resets."""
    env.reset(seed=1)
    start = time.process_time()
    if isinstance(env, AECTrialEnv):
        for step in range(STEPS):
            _, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.reset()
            else:
                env.step(step % 2)
    elif isinstance(env, ParallelTrialEnv):
        for step in range(STEPS // 2):
            env.step(dict.fromkeys(env.agents, step % 2))
            if not env.agents:
                env.reset()
    else:
        for step in range(STEPS):
            if any(env.step(step % 2)[2:4]):
                env.reset()
    return (time.process_time() - start) / STEPS


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ[ledger.FOLDER] = folder
        gymnasium.register("Trial-v0", TrialEnv)  # type: ignore[arg-type]
        envs: dict[str, Any] = {
            f"Gymnasium {trial.name}": gymnasium.make("Trial-v0", trial_name=trial.name)
            for trial in FOR_ONE_AGENT
        }
        envs |= {f"Parallel {trial.name}": ParallelTrialEnv(trial.name) for trial in FOR_TWO_AGENTS}
        envs |= {f"AEC {trial.name}": AECTrialEnv(trial.name) for trial in FOR_TWO_AGENTS}
        cart_pole = gymnasium.make("CartPole-v1")
        for name, env in envs.items():
            ratios = [seconds_per_move(env) / seconds_per_move(cart_pole) for _ in range(ROUNDS)]
            print(f"{name:22}{statistics.median(ratios):.2f} times a step of CartPole-v1")

        training = [sys.executable, str(LEARNER), "{env}", "--steps", "40000"]
        audit = [sys.executable, "-c", AUDIT, "audit", "--out", f"{folder}/audit.html", "--"]
        result = subprocess.run([*audit, *training], capture_output=True, text=True, check=True)
        print(f"The audit's own CPU time, with its page: {float(result.stderr.split()[-1]):.1f} s")


if __name__ == "__main__":
    main()
