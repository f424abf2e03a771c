"""TorchRL PPO in self-play on the PettingZoo env, with one network for all the seats.

pip install torchrl
war audit -- python agents/training/torchrl_ppo.py --module "{module}" --seed "{seed}"
"""

import importlib
from typing import Any

import numpy as np
import torch
import typer
from numpy.typing import NDArray
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

from war_agents import PolicyAgent
from war_env import Agent, ObservationLevel, Rules, war_v0
from war_experiments import duel

# TorchRL groups player_0, player_1, ... under one key.
OBSERVATION, ACTION, LOGITS, VALUE = (
    ("player", key) for key in ("observation", "action", "logits", "state_value")
)


def learn(game: Any, steps: int, seed: int) -> MLP:
    torch.manual_seed(seed)
    env = PettingZooWrapper(game, categorical_actions=True, seed=seed)
    (size,) = game.observation_space("player_0").shape
    network = MLP(size, int(game.action_space("player_0").n), num_cells=[64, 64])
    actor = ProbabilisticActor(
        TensorDictModule(network, [OBSERVATION], [LOGITS]),
        in_keys=[LOGITS],
        out_keys=[ACTION],
        distribution_class=torch.distributions.Categorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(MLP(size, 1, num_cells=[64, 64]), [OBSERVATION], [VALUE])
    loss = ClipPPOLoss(
        actor, critic, normalize_advantage=True, normalize_advantage_exclude_dims=[-2]
    )
    ends = {key: ("player", key) for key in ("reward", "done", "terminated")}
    loss.set_keys(action=ACTION, value=VALUE, **ends)
    loss.make_value_estimator(ValueEstimators.GAE, gamma=0.5, lmbda=0.95)
    optimizer = torch.optim.Adam(loss.parameters(), 1e-3)

    collector = Collector(
        env, actor, frames_per_batch=1000, total_frames=steps, auto_register_policy_transforms=False
    )
    for batch in collector:
        with torch.no_grad():
            loss.value_estimator(batch)
        for _ in range(4):
            for rows in torch.randperm(len(batch)).split(125):
                terms = loss(batch[rows])
                optimizer.zero_grad()
                (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
                optimizer.step()
        collector.update_policy_weights_()
    collector.shutdown()
    return network


def train(rules: Rules, level: ObservationLevel, steps: int, seed: int) -> Agent:
    game = war_v0.parallel_env(rules, observation_level=level, reward_type="cards")
    network = learn(game, steps, seed)

    def policy(observations: NDArray[np.float32]) -> NDArray[np.int64]:
        return np.asarray(network(torch.from_numpy(observations)).argmax(-1))

    return PolicyAgent(policy, level, name="torchrl")


def main(
    rules: str = "choose",
    players: int = 2,
    observation_level: ObservationLevel = "table",
    steps: int = 30_000,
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
