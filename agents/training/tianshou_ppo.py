"""Tianshou PPO on the Gymnasium env, against a random opponent.

pip install tianshou
war audit -- python agents/training/tianshou_ppo.py --env-id "{env}" --seed "{seed}" --gamma 0.95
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
from war_env import Agent, ObservationLevel, Rules
from war_experiments import duel

ENVS, ROLLOUT = 32, 2048


def learn(env_id: str, steps: int, seed: int, gamma: float = 0.5, **keywords: Any) -> DiscreteActor:
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 - Tianshou shuffles its batches with the global generator.
    envs = DummyVectorEnv([lambda: gymnasium.make(env_id, **keywords)] * ENVS)
    envs.seed(1000 * seed)

    def body() -> Net:
        return Net(state_shape=envs.observation_space[0].shape, hidden_sizes=[64, 64])

    slots = int(envs.action_space[0].n)
    actor = DiscreteActor(preprocess_net=body(), action_shape=slots, softmax_output=False)
    algorithm = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0]),
        critic=DiscreteCritic(preprocess_net=body()),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=gamma,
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
    return actor


def train(
    rules: Rules, level: ObservationLevel, steps: int, seed: int, gamma: float = 0.5
) -> Agent:
    keywords = {"rules": rules, "observation_level": level, "reward_type": "cards"}
    actor = learn("war_env/War-v0", steps, seed, gamma, **keywords)

    def policy(observations: NDArray[np.float32]) -> NDArray[np.int64]:
        return np.asarray(actor(observations)[0].argmax(-1))

    return PolicyAgent(policy, level, name="tianshou")


def main(
    rules: str = "choose",
    players: int = 2,
    observation_level: ObservationLevel = "table",
    steps: int = 200_000,
    seed: int = 1,
    env_id: str | None = None,
    gamma: float = 0.5,
) -> None:
    torch.set_num_threads(1)
    if env_id:  # Another Gymnasium env, such as the audit's.
        learn(env_id, steps, seed, gamma)
        return
    chosen = Rules.preset(rules, players=players)
    agent = train(chosen, observation_level, steps, seed, gamma)
    print(duel(agent, "random", chosen, seed=seed))


if __name__ == "__main__":
    typer.run(main)
