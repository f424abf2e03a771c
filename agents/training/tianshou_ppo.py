"""Tianshou PPO on the Gymnasium env, against a random opponent.

pip install tianshou
"""

from typing import Any

import gymnasium
import numpy as np
import torch
import typer
from numpy.typing import NDArray
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import Net
from tianshou.utils.net.discrete import DiscreteActor, DiscreteCritic

from war_agents import PolicyAgent
from war_env import Agent, ObservationLevel, Rules, observation_names
from war_experiments import duel

ENVS, ROLLOUT = 32, 2048


def train(rules: Rules, level: ObservationLevel, steps: int, seed: int) -> Agent:
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 - Tianshou shuffles its batches with the global generator.
    keywords: dict[str, Any] = {"rules": rules, "observation_level": level, "reward_type": "cards"}
    envs = DummyVectorEnv([lambda: gymnasium.make("war_env/War-v0", **keywords)] * ENVS)
    envs.seed(1000 * seed)

    def body() -> Net:
        return Net(state_shape=len(observation_names(rules, level)), hidden_sizes=[64, 64])

    actor = DiscreteActor(preprocess_net=body(), action_shape=rules.war_cards, softmax_output=False)
    algorithm = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0]),
        critic=DiscreteCritic(preprocess_net=body()),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=0.5,
    )
    algorithm.run_training(
        OnPolicyTrainerParams(
            training_collector=Collector(algorithm, envs, VectorReplayBuffer(ROLLOUT, ENVS)),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=ROLLOUT,
            update_step_num_repetitions=4,
            batch_size=256,
            verbose=False,
            show_progress=False,
        )
    )

    def policy(observations: NDArray[np.float32]) -> NDArray[np.int64]:
        return np.asarray(actor(observations)[0].argmax(-1))

    return PolicyAgent(policy, level, name="tianshou")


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
