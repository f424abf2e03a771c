"""The learner that `train` uses: Stable-Baselines3's PPO, set up for this game."""

import contextlib
from collections.abc import Iterator
from typing import Any

from war_agents.baselines import none_if_random
from war_env import Agent
from war_env.settings import Settings
from war_env.support.extras import require
from war_env.support.seeds import derive

_ENVS, _ROLLOUT = 256, 32


def new_ppo(settings: Settings, opponent: Agent, seed: int) -> Any:
    from war_env.sb3 import WarVecEnv

    env = WarVecEnv(_ENVS, opponent=none_if_random(opponent), **vars(settings))
    return require("stable_baselines3", "train").PPO(
        "MlpPolicy",
        env,
        n_steps=_ROLLOUT,
        batch_size=1024,
        n_epochs=4,
        learning_rate=1e-3,
        # A war's reward in cards is immediate, so later rewards would only add noise.
        gamma=0.5 if settings.reward_type == "cards" else 0.99,
        # SB3 seeds env i with seed + i, so neighbouring seeds would share their deals.
        seed=derive(seed, "training") % 2**31,
        device="cpu",
    )


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    """One thread makes training reproducible, and the networks are too small to gain from more."""
    torch = require("torch", "train")
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
