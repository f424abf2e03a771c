"""A whole pipeline in one file, to copy from: PPO in plain torch.

war audit agents/training/audit_ppo.py
"""

from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.distributions import Categorical

GAMMA, LAMBDA, CLIP = 0.95, 0.8, 0.2
ENVS, STEPS, UPDATES, EPOCHS, BATCH = 128, 16, 40, 4, 512
EPISODES = 100


class ActorCritic(nn.Module):  # type: ignore[misc]
    """Calling it returns logits, so the audit and `duel` accept it directly."""

    def __init__(self, size: int, slots: int) -> None:
        super().__init__()
        self.actor = nn.Sequential(nn.Linear(size, 64), nn.Tanh(), nn.Linear(64, slots))
        self.critic = nn.Sequential(nn.Linear(size, 64), nn.Tanh(), nn.Linear(64, 1))

    def forward(self, observations: Tensor) -> Tensor:
        return self.actor(observations)


def train(env_id: str, seed: int) -> ActorCritic:
    torch.manual_seed(seed)
    envs: Any = gymnasium.make_vec(env_id, ENVS)
    observations, _ = envs.reset(seed=seed)  # Seed once: later games derive from it.
    policy = ActorCritic(observations.shape[1], int(envs.single_action_space.n))
    optimiser = torch.optim.Adam(policy.parameters(), 3e-3)
    done = np.zeros(ENVS, bool)
    for _ in range(UPDATES):
        rollout = []
        for _ in range(STEPS):
            with torch.no_grad():
                actions = Categorical(logits=policy(torch.tensor(observations))).sample().numpy()
            after, rewards, terminated, truncated, _ = envs.step(actions)
            rollout.append((observations, actions, rewards, after, terminated, truncated, ~done))
            observations, done = after, terminated | truncated
        columns = (torch.tensor(np.array(column)) for column in zip(*rollout, strict=True))
        update(policy, optimiser, *columns)
    return policy


def update(policy: ActorCritic, optimiser: Any, *rollout: Tensor) -> None:
    """Each tensor is [steps, envs, ...]. `real` is false for autoreset steps."""
    obs, actions, rewards, after, terminated, truncated, real = rollout
    with torch.no_grad():
        values = policy.critic(obs)[..., 0]
        # A truncated episode would have gone on, so only termination stops the bootstrap.
        advantages = rewards.float() + GAMMA * policy.critic(after)[..., 0] * ~terminated - values
        for step in reversed(range(STEPS - 1)):
            not_done = ~(terminated[step] | truncated[step])
            advantages[step] += GAMMA * LAMBDA * advantages[step + 1] * not_done
        obs, actions, targets = obs[real], actions[real], (values + advantages)[real]
        advantages = (advantages[real] - advantages[real].mean()) / (advantages[real].std() + 1e-8)
        old_log_probs = Categorical(logits=policy(obs)).log_prob(actions)

    for _ in range(EPOCHS):
        for rows in torch.randperm(len(obs)).tensor_split(ENVS * STEPS // BATCH):
            distribution = Categorical(logits=policy(obs[rows]))
            ratio = (distribution.log_prob(actions[rows]) - old_log_probs[rows]).exp()
            surrogate = torch.min(
                ratio * advantages[rows], ratio.clamp(1 - CLIP, 1 + CLIP) * advantages[rows]
            )
            error = policy.critic(obs[rows])[:, 0] - targets[rows]
            optimiser.zero_grad()
            (error.square() / 2 - surrogate - 0.01 * distribution.entropy()).mean().backward()
            optimiser.step()


def evaluate(policy: ActorCritic, env_id: str, seed: int) -> tuple[float, float, float]:
    """Count one episode per env. Taking the first episodes to finish would favour short ones."""
    envs: Any = gymnasium.make_vec(env_id, EPISODES)
    observations, _ = envs.reset(seed=seed)
    returns, playing = np.zeros(EPISODES), np.ones(EPISODES, bool)
    while playing.any():
        with torch.no_grad():
            actions = policy(torch.tensor(observations)).argmax(1).numpy()
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        returns += rewards * playing
        playing &= ~(terminated | truncated)
    mean, margin = returns.mean(), 1.98 * returns.std(ddof=1) / EPISODES**0.5
    return mean, mean - margin, mean + margin


def value(policy: ActorCritic, observations: NDArray[np.float32]) -> Tensor:
    return policy.critic(torch.tensor(observations))[:, 0]
