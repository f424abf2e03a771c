"""sb3-contrib's RecurrentPPO on the memory task: it sees each flip, and must count for itself.

pip install sb3-contrib
"""

import torch
import typer
from sb3_contrib import RecurrentPPO

from war_agents import model_agent
from war_env import Agent, Rules
from war_env.sb3 import WarVecEnv
from war_experiments import duel


def train(rules: Rules, steps: int, seed: int) -> Agent:
    env = WarVecEnv(64, rules, step_unit="flip", reward_type="cards")
    model = RecurrentPPO(
        "MlpLstmPolicy",
        env,
        n_steps=64,
        batch_size=1024,
        n_epochs=4,
        learning_rate=3e-3,
        gamma=0.5,
        policy_kwargs={
            "lstm_hidden_size": 64,
            "net_arch": [64],
            "shared_lstm": True,
            "enable_critic_lstm": False,
        },
        seed=1000 * seed,  # SB3 gives env i the seed + i.
        device="cpu",
    )
    model.learn(steps)
    return model_agent(model)


def main(
    rules: str = "ordered",
    ranks: int = 4,
    steps: int = 2_000_000,
    games: int = 40_000,
    seed: int = 1,
) -> None:
    torch.set_num_threads(1)
    chosen = Rules.preset(rules, ranks=ranks)
    print(duel(train(chosen, steps, seed), "random", chosen, games, seed))


if __name__ == "__main__":
    typer.run(main)
