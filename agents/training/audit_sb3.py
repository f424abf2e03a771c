"""A whole pipeline to copy from: Stable-Baselines3's PPO, and its `evaluate_policy`.

war audit agents/training/audit_sb3.py
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

GAMMA = 0.95
STEPS, EPISODES = 60_000, 48


def train(env_id: str, seed: int) -> PPO:
    model = PPO(
        "MlpPolicy",
        make_vec_env(env_id, 32),
        n_steps=64,
        batch_size=256,
        n_epochs=4,
        learning_rate=2e-3,
        gamma=GAMMA,
        gae_lambda=0.8,
        seed=seed,
        device="cpu",
    )
    return model.learn(STEPS)


def evaluate(model: PPO, env_id: str, seed: int) -> tuple[float, float, float]:
    returns, _ = evaluate_policy(
        model, make_vec_env(env_id, 16, seed), EPISODES, return_episode_rewards=True
    )
    mean, margin = np.mean(returns), 2.01 * np.std(returns, ddof=1) / EPISODES**0.5
    return mean, mean - margin, mean + margin


def value(model: PPO, observations: NDArray[np.float32]) -> Any:
    return model.policy.predict_values(model.policy.obs_to_tensor(observations)[0])[:, 0]
