"""A sound pipeline that trains in about a second: a linear actor and critic in NumPy.

The tests plant bugs in it by changing single lines.
"""

from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

GAMMA, LAMBDA = 0.95, 0.8
ENVS, STEPS, UPDATES = 32, 16, 100


class Policy:
    def __init__(self, sample: Array, slots: int) -> None:
        self.mean, self.scale = sample.mean(0), sample.std(0) + 0.25
        self.actor = np.zeros((sample.shape[1] + 1, slots))
        self.critic = np.zeros(sample.shape[1] + 1)

    def features(self, observations: Array) -> Array:
        scaled = (observations - self.mean) / self.scale
        return np.concatenate([scaled, np.ones_like(scaled[..., :1])], axis=-1)

    def __call__(self, observations: Array) -> Any:
        return (self.features(observations) @ self.actor).argmax(1)


def train(env_id: str, seed: int) -> Policy:
    rng, envs = np.random.default_rng(seed), gymnasium.make_vec(env_id, ENVS)
    observations, _ = envs.reset(seed=seed)
    policy, done = Policy(observations, 4), np.zeros(ENVS, bool)
    for _ in range(UPDATES):
        rollout = []
        for _ in range(STEPS):
            logits = policy.features(observations) @ policy.actor
            action = (logits + rng.gumbel(size=logits.shape)).argmax(1)
            next_obs, reward, terminated, truncated, _ = envs.step(action)
            rollout.append((observations, action, reward, next_obs, terminated, truncated, ~done))
            observations, done = next_obs, terminated | truncated
        update(policy, *map(np.array, zip(*rollout, strict=True)))
    return policy


def update(policy: Policy, *rollout: Array) -> None:
    """Each array is [steps, envs, ...]. `valid` is False for an autoreset step."""
    observations, actions, rewards, next_obs, terminated, truncated, valid = rollout
    values = value(policy, observations)
    advantages = rewards + GAMMA * value(policy, next_obs) * ~terminated - values
    for step in reversed(range(STEPS - 1)):
        advantages[step] += GAMMA * LAMBDA * advantages[step + 1] * ~(terminated | truncated)[step]

    features, advantages = policy.features(observations[valid]), advantages[valid]
    ridge = features.T @ features + 10 * np.eye(features.shape[1])
    policy.critic += 0.5 * np.linalg.solve(ridge, features.T @ advantages)
    odds = np.exp(features @ policy.actor)
    scores = np.eye(4)[actions[valid]] - odds / odds.sum(1, keepdims=True)
    weights = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    policy.actor += 4 * features.T @ (scores * weights[:, None]) / len(features)


def value(policy: Policy, observations: Array) -> Any:
    return policy.features(observations) @ policy.critic


def episodes(policy: Policy, env_id: str, seed: int, count: int) -> tuple[Array, Array]:
    """The return and the length of the first episode of each of `count` envs."""
    envs = gymnasium.make_vec(env_id, count)
    observations, _ = envs.reset(seed=seed)
    returns, lengths, playing = np.zeros(count), np.zeros(count), np.ones(count, bool)
    while playing.any():
        observations, rewards, terminated, truncated, _ = envs.step(policy(observations))
        returns += rewards * playing
        lengths += playing
        playing &= ~(terminated | truncated)
    return returns, lengths


def evaluate(policy: Policy, env_id: str, seed: int) -> tuple[float, float, float]:
    returns, _ = episodes(policy, env_id, seed, 50)
    mean, error = returns.mean(), returns.std(ddof=1) / len(returns) ** 0.5
    return mean, mean - 2.01 * error, mean + 2.01 * error
