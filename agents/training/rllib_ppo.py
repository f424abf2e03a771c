"""RLlib PPO in self-play on the PettingZoo env, with one module for all the seats.

pip install "ray[rllib]" torch
war audit -- python agents/training/rllib_ppo.py --module "{module}" --seed "{seed}"

This drives RLlib's env runner and learner in one process, and does not start Ray. To train on
Ray, call `make_config(...).build_algo()` as usual, without the three settings below.
"""

import os

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import importlib
from typing import Any

import numpy as np
import torch
import typer
from numpy.typing import NDArray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune.registry import register_env

from war_agents import PolicyAgent
from war_env import Agent, ObservationLevel, Rules, war_v0
from war_experiments import duel


def make_config(rules: Rules, level: ObservationLevel, seed: int, game: Any = war_v0) -> Any:
    register_env("war", lambda keywords: ParallelPettingZooEnv(game.parallel_env(**keywords)))
    keywords = {"rules": rules, "observation_level": level, "reward_type": "cards"}
    return (
        PPOConfig()
        .environment("war", env_config=keywords)
        .env_runners(num_env_runners=0)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(model_config=DefaultModelConfig(fcnet_hiddens=[64, 64]))
        .training(
            lr=1e-3, gamma=0.5, train_batch_size_per_learner=1000, minibatch_size=250, num_epochs=4
        )
        .debugging(seed=seed)
    )


def learn(config: Any, steps: int) -> Any:
    runner = MultiAgentEnvRunner(config)
    learner = config.build_learner(spaces=runner.get_spaces())
    for done in range(0, steps, config.train_batch_size_per_learner):
        runner.module.set_state(learner.module.get_state(inference_only=True))
        learner.update(
            episodes=runner.sample(num_timesteps=config.train_batch_size_per_learner),
            timesteps={"num_env_steps_sampled_lifetime": done},
            num_epochs=config.num_epochs,
            minibatch_size=config.minibatch_size,
            shuffle_batch_per_epoch=config.shuffle_batch_per_epoch,
        )
    runner.stop()
    return learner.module["shared"]


def train(rules: Rules, level: ObservationLevel, steps: int, seed: int) -> Agent:
    network = learn(make_config(rules, level, seed), steps)

    def policy(observations: NDArray[np.float32]) -> NDArray[np.int64]:
        outputs = network.forward_inference({"obs": torch.from_numpy(observations)})
        return np.asarray(outputs["action_dist_inputs"].argmax(-1))

    return PolicyAgent(policy, level, name="rllib")


def main(
    rules: str = "choose",
    players: int = 2,
    observation_level: ObservationLevel = "table",
    steps: int = 30_000,
    seed: int = 1,
    module: str | None = None,
) -> None:
    torch.set_num_threads(1)
    chosen = Rules.preset(rules, players=players)
    if module:  # Another PettingZoo env, such as the audit's.
        learn(make_config(chosen, observation_level, seed, importlib.import_module(module)), steps)
        return
    print(duel(train(chosen, observation_level, steps, seed), "random", chosen, seed=seed))


if __name__ == "__main__":
    typer.run(main)
