"""An ordinary training script, to try the audit on: Stable-Baselines3, with its usual settings.

war audit -- python agents/training/sb3_script.py CartPole-v1 --algorithm PPO
"""

from typing import Any

import stable_baselines3
import typer
from stable_baselines3.common.env_util import make_vec_env

# With the defaults, a short training would have only a few updates of the policy or the target.
SETTINGS: dict[str, dict[str, Any]] = {
    "PPO": {"n_steps": 128, "batch_size": 128, "n_epochs": 4, "learning_rate": 1e-3},
    "A2C": {},
    "DQN": {"target_update_interval": 500, "learning_rate": 5e-4, "batch_size": 64},
    "RecurrentPPO": {
        "n_steps": 64,
        "batch_size": 256,
        "n_epochs": 4,
        "learning_rate": 2e-3,
        "policy_kwargs": {"lstm_hidden_size": 32, "net_arch": [32]},
    },
}


def main(env_id: str, algorithm: str = "PPO", steps: int = 40_000, seed: int = 1) -> None:
    if algorithm == "RecurrentPPO":
        from sb3_contrib import RecurrentPPO

        learner, policy = RecurrentPPO, "MlpLstmPolicy"
    else:
        learner, policy = getattr(stable_baselines3, algorithm), "MlpPolicy"
    envs = make_vec_env(env_id, 8)
    learner(policy, envs, seed=seed, device="cpu", **SETTINGS[algorithm]).learn(steps)


if __name__ == "__main__":
    typer.run(main)
