"""Stable-Baselines3 PPO in self-play on the PettingZoo env, through SuperSuit.

pip install stable-baselines3 supersuit
war audit -- python agents/training/sb3_self_play.py --module "{module}" --seed "{seed}"
"""

import importlib
from typing import Any

import supersuit
import torch
import typer
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

from war_agents import model_agent
from war_env import Agent, ObservationLevel, Rules, war_v0
from war_experiments import duel


def mark_time_limits(envs: Any) -> None:
    """SB3 bootstraps at a time limit only if the info says so, which SuperSuit's does not."""
    step_wait = envs.step_wait

    def step_wait_and_mark() -> Any:
        observations, rewards, terminated, truncated, infos = step_wait()
        for info, is_terminated, is_truncated in zip(infos, terminated, truncated, strict=True):
            info["TimeLimit.truncated"] = bool(is_truncated and not is_terminated)
        return observations, rewards, terminated, truncated, infos

    envs.step_wait = step_wait_and_mark


def learn(game: Any, steps: int, seed: int) -> PPO:
    seats = supersuit.pettingzoo_env_to_vec_env_v1(game)
    env = supersuit.concat_vec_envs_v1(seats, 32, base_class="stable_baselines3")
    mark_time_limits(env.venv)
    # PPO(seed=...) would call env.seed, which SuperSuit lacks. So seed the two separately.
    set_random_seed(seed)
    env.venv.reset(seed=1000 * seed)
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=32,
        batch_size=256,
        n_epochs=4,
        learning_rate=1e-3,
        gamma=0.5,
        device="cpu",
    )
    return model.learn(steps)


def train(rules: Rules, level: ObservationLevel, steps: int, seed: int) -> Agent:
    game = war_v0.parallel_env(rules, observation_level=level, reward_type="cards")
    model = learn(game, steps, seed)
    return model_agent(model, rules, level)  # Under SuperSuit, the settings must be given.


def main(
    rules: str = "choose",
    players: int = 2,
    observation_level: ObservationLevel = "table",
    steps: int = 200_000,
    seed: int = 1,
    module: str | None = None,
) -> None:
    torch.set_num_threads(1)
    if module:  # Another PettingZoo env, such as the audit's.
        learn(importlib.import_module(module).parallel_env(), steps, seed)
        return
    chosen = Rules.preset(rules, players=players)
    print(duel(train(chosen, observation_level, steps, seed), "random", chosen, seed=seed))


if __name__ == "__main__":
    typer.run(main)
