"""Stable-Baselines3 PPO in self-play on the PettingZoo env, through SuperSuit.

pip install stable-baselines3 supersuit
"""

import supersuit
import torch
import typer
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

from war_agents import model_agent
from war_env import Agent, ObservationLevel, Rules, war_v0
from war_experiments import duel


def train(rules: Rules, level: ObservationLevel, steps: int, seed: int) -> Agent:
    game = war_v0.parallel_env(rules, observation_level=level, reward_type="cards")
    seats = supersuit.pettingzoo_env_to_vec_env_v1(game)
    env = supersuit.concat_vec_envs_v1(seats, 32, base_class="stable_baselines3")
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
    model.learn(steps)
    return model_agent(model, rules, level)  # Under SuperSuit, the settings must be given.


def main(
    rules: str = "choose",
    players: int = 2,
    observation_level: ObservationLevel = "table",
    steps: int = 200_000,
    seed: int = 1,
) -> None:
    torch.set_num_threads(1)
    chosen = Rules.preset(rules, players=players)
    print(duel(train(chosen, observation_level, steps, seed), "random", chosen, seed=seed))


if __name__ == "__main__":
    typer.run(main)
