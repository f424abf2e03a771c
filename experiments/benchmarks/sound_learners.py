"""Twenty correct learners in NumPy, each of which makes its own env, as real scripts do.

    python experiments/benchmarks/sound_learners.py NAME SEED

They measure the audit's false alarms, so the decoys must never be tuned on them. Their settings
are guesses that were written down once, and some are poor.
"""

import collections
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from small_networks import Array, Network

STEPS = 100_000
rng = np.random.default_rng()


class Step(NamedTuple):
    state: Any
    action: Any
    reward: Any
    after: Any
    terminated: Any
    done: Any


def steps_of(env: Any, act: Callable[[Any], Any]) -> Iterator[Step]:
    state, _ = env.reset(seed=int(rng.integers(2**31)))
    for _ in range(STEPS):
        after, reward, terminated, truncated, _ = env.step(action := act(state))
        yield Step(state, action, reward, after, terminated, terminated or truncated)
        state = env.reset()[0] if terminated or truncated else after


def vector_steps_of(envs: Any, act: Callable[[Any], Any]) -> Iterator[Step]:
    """Without the autoreset steps. The envs' steps are mixed, as suits one-step targets."""
    states, _ = envs.reset(seed=int(rng.integers(2**31)))
    was_done = np.zeros(envs.num_envs, bool)
    for _ in range(STEPS // envs.num_envs):
        actions = [act(state) for state in states]
        after, rewards, terminated, truncated, _ = envs.step(np.array(actions))
        done = terminated | truncated
        for i in np.flatnonzero(~was_done):
            yield Step(states[i], actions[i], rewards[i], after[i], terminated[i], done[i])
        states, was_done = after, done


def batches_of(steps: Iterator[Step], size: int) -> Iterator[Step]:
    while len(rows := [step for _, step in zip(range(size), steps, strict=False)]) == size:
        yield Step(*map(np.array, zip(*rows, strict=True)))


def softmax(logits: Array) -> Any:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def table(
    env_id: str, target: str, rate: float, gamma: float, epsilon: float, start: float
) -> None:
    """Q-learning, expected SARSA or double Q-learning. Floats are rounded into cells."""
    env: Any = gymnasium.make(env_id)
    count = env.action_space.n
    values: Any = collections.defaultdict(lambda: np.full((2, count), start))

    def row(state: Any) -> Any:
        return values[np.round(state, 1).tobytes()]

    def act(state: Any) -> int:
        return int(rng.integers(count) if rng.random() < epsilon else row(state).sum(0).argmax())

    for step in steps_of(env, act):
        one = int(rng.integers(2)) if target == "double" else 0
        later = row(step.after)[one].max()
        if target == "double":
            later = row(step.after)[1 - one, row(step.after)[one].argmax()]
        if target == "expected":
            later += epsilon * (row(step.after)[one].mean() - later)
        wanted = step.reward + gamma * later * (not step.terminated)
        row(step.state)[one, step.action] += rate * (wanted - row(step.state)[one, step.action])


def table_actor_critic(env_id: str, rates: tuple[float, float], gamma: float, decay: float) -> None:
    """With eligibility traces, which are cleared at each episode's end."""
    env: Any = gymnasium.make(env_id)
    logits = np.zeros((env.observation_space.n, env.action_space.n))
    values = np.zeros(len(logits))
    actor_trace, critic_trace = np.zeros_like(logits), np.zeros_like(values)

    def act(state: int) -> int:
        return int((logits[state] + rng.gumbel(size=logits.shape[1])).argmax())

    for step in steps_of(env, act):
        later = gamma * values[step.after] * (not step.terminated)
        error = step.reward + later - values[step.state]
        critic_trace[step.state] += 1
        actor_trace[step.state] -= softmax(logits[step.state])
        actor_trace[step.state, step.action] += 1
        logits += rates[0] * error * actor_trace
        values += rates[1] * error * critic_trace
        actor_trace *= gamma * decay * (not step.done)
        critic_trace *= gamma * decay * (not step.done)


def dqn(
    env_id: str,
    rate: float,
    gamma: float,
    renew_every: int,
    decay: int,
    reward: Callable[[Array], Array] = np.asarray,
    envs: int = 0,
) -> None:
    """Double DQN with a Huber loss."""
    env: Any = gymnasium.make_vec(env_id, envs) if envs else gymnasium.make(env_id)
    one: Any = gymnasium.make(env_id)
    count = one.action_space.n
    online, target = (Network(one.observation_space.shape[0], count, rate, rng) for _ in range(2))
    replay: collections.deque[Step] = collections.deque(maxlen=1_000)
    epsilon = 1.0

    def act(state: Array) -> int:
        return int(rng.integers(count) if rng.random() < epsilon else online.of_one(state).argmax())

    steps = vector_steps_of(env, act) if envs else steps_of(env, act)
    for update, batch in enumerate(batches_of(steps, 16)):
        replay.append(batch)
        epsilon = max(0.05, 1 - 16 * update / decay)
        drawn = [replay[i] for i in rng.integers(len(replay), size=4)]
        seen = Step(*map(np.concatenate, zip(*drawn, strict=True)))
        later = target(seen.after)[np.arange(64), online(seen.after).argmax(1)]
        wanted = reward(seen.reward) + gamma * later * ~seen.terminated
        errors = np.clip(wanted[:, None] - online(seen.state), -1, 1)
        online.ascend(seen.state, errors * np.eye(count)[seen.action])
        if update % renew_every == 0:
            target.weights = [weights.copy() for weights in online.weights]


def ppo(
    env_id: str,
    rates: tuple[float, float],
    gamma: float,
    trace: float,
    rollout: int,
    epochs: int,
    wrapper: Callable[[Any], Any] = lambda env: env,
) -> None:
    """With one epoch, this is A2C. A Box gets a normal policy with a deviation of 0.6."""
    env = wrapper(gymnasium.make(env_id))
    is_box, size = (
        isinstance(env.action_space, gymnasium.spaces.Box),
        env.observation_space.shape[0],
    )
    count = env.action_space.shape[0] if is_box else env.action_space.n
    actor, critic = Network(size, count, rates[0], rng), Network(size, 1, rates[1], rng)

    def act(state: Array) -> Any:
        if is_box:
            return actor.of_one(state) + 0.6 * rng.normal(size=count)
        return int((actor.of_one(state) + rng.gumbel(size=count)).argmax())

    def likelihoods_and_scores(batch: Step) -> tuple[Any, Any]:
        if is_box:
            off = (batch.action - actor(batch.state)) / 0.6
            return np.exp(-0.5 * (off**2).sum(1)), off
        taken, chances = np.eye(count)[batch.action], softmax(actor(batch.state))
        return (taken * chances).sum(1), taken - chances

    for batch in batches_of(steps_of(env, act), rollout):
        values = critic(batch.state)[:, 0]
        gains = batch.reward + gamma * critic(batch.after)[:, 0] * ~batch.terminated - values
        for t in reversed(range(rollout - 1)):
            gains[t] += gamma * trace * gains[t + 1] * (not batch.done[t])
        returns, gains = values + gains, (gains - gains.mean()) / (gains.std() + 1e-8)
        before, _ = likelihoods_and_scores(batch)
        for _ in range(epochs):
            now, scores = likelihoods_and_scores(batch)
            ratios = now / before
            is_clipped = np.sign(gains) * (ratios - 1) > 0.2
            actor.ascend(batch.state, scores * (ratios * gains * ~is_clipped)[:, None])
            critic.ascend(batch.state, returns[:, None] - critic(batch.state))


def ddpg(env_id: str, rates: tuple[float, float], gamma: float, noise: float, warm_up: int) -> None:
    env: Any = gymnasium.make(env_id)
    env.action_space.seed(int(rng.integers(2**31)))
    size, high = env.observation_space.shape[0], env.action_space.high
    actor = Network(size, 1, rates[0], rng)
    critic, target = (Network(size + 1, 1, rates[1], rng) for _ in range(2))
    replay: list[Step] = []

    def act(state: Array) -> Any:
        if 8 * len(replay) < warm_up:
            return env.action_space.sample()
        return high * np.clip(np.tanh(actor.of_one(state)) + noise * rng.normal(size=1), -1, 1)

    for batch in batches_of(steps_of(env, act), 8):
        replay.append(batch)
        drawn = [replay[i] for i in rng.integers(len(replay), size=12)]
        seen = Step(*map(np.concatenate, zip(*drawn, strict=True)))
        later = target(np.c_[seen.after, np.tanh(actor(seen.after))])[:, 0]
        inputs = np.c_[seen.state, seen.action / high]
        wanted = seen.reward + gamma * later * ~seen.terminated
        critic.ascend(inputs, wanted[:, None] - critic(inputs))
        logits = actor(seen.state)
        up, down = (critic(np.c_[seen.state, np.tanh(logits) + shift]) for shift in (0.01, -0.01))
        actor.ascend(seen.state, (up - down) / 0.02 * (1 - np.tanh(logits) ** 2) - 0.01 * logits)
        for old, new in zip(target.weights, critic.weights, strict=True):
            old += 0.02 * (new - old)


_CART, _ARM, _SWING = "CartPole-v1", "Acrobot-v1", "Pendulum-v1"
_LAKE, _HILL = "FrozenLake-v1", "MountainCarContinuous-v0"
_SCALE_REWARDS, _SCALE_STATES = (
    gymnasium.wrappers.NormalizeReward,
    gymnasium.wrappers.NormalizeObservation,
)
_THREE_FRAMES = partial(gymnasium.wrappers.FrameStackObservation, stack_size=3)
LEARNERS: dict[str, Callable[[], None]] = {
    "q_table_fast": partial(table, _LAKE, "max", 0.7, 0.97, 0.15, 0.0),
    "q_cells_pessimistic": partial(table, _ARM, "max", 0.08, 0.9, 0.25, -2.0),
    "double_q_table_slow": partial(table, "CliffWalking-v1", "double", 0.02, 0.99, 0.05, 0.0),
    "expected_sarsa": partial(table, "FrozenLake8x8-v1", "expected", 0.3, 0.7, 0.5, 0.5),
    "traces": partial(table_actor_critic, _LAKE, (0.1, 0.1), 0.98, 0.8),
    "traces_slow_critic": partial(table_actor_critic, _LAKE, (0.1, 0.002), 0.95, 0.9),
    "dqn_fast": partial(dqn, _ARM, 1e-2, 0.9, 10, 3_000),
    "dqn_slow": partial(dqn, _CART, 2e-4, 0.995, 100, 30_000),
    "dqn_large_rewards": partial(dqn, _CART, 2e-3, 0.97, 300, 8_000, lambda reward: 10 * reward),
    "dqn_vector_clipped": partial(dqn, _ARM, 1e-3, 0.99, 60, 15_000, np.sign, envs=8),
    "ppo_long_rollouts": partial(ppo, _CART, (3e-3, 1e-3), 0.99, 0.97, 4096, 20),
    "ppo_lagging_critic": partial(ppo, _CART, (2e-3, 2e-4), 0.98, 0.92, 256, 3),
    "ppo_scaled_rewards": partial(ppo, _ARM, (5e-4, 5e-4), 0.995, 0.9, 128, 4, _SCALE_REWARDS),
    "ppo_frames": partial(
        ppo,
        _CART,
        (1e-3, 2e-3),
        0.97,
        0.9,
        384,
        6,
        lambda env: gymnasium.wrappers.FlattenObservation(_THREE_FRAMES(env)),
    ),
    "ppo_box_short_sight": partial(ppo, _SWING, (2e-3, 2e-3), 0.6, 0.8, 200, 5),
    "ppo_box_two_floats": partial(ppo, _HILL, (2e-3, 3e-3), 0.99, 0.95, 768, 8, _SCALE_STATES),
    "a2c_box": partial(ppo, _SWING, (7e-4, 2e-3), 0.95, 0.6, 48, 1),
    "a2c_hasty": partial(ppo, _ARM, (1e-2, 1e-2), 0.9, 1.0, 20, 1),
    "ddpg_noisy": partial(ddpg, _SWING, (5e-4, 2e-3), 0.98, 0.5, 500),
    "ddpg_fast_actor": partial(ddpg, _SWING, (3e-3, 1e-3), 0.9, 0.2, 2_000),
}

if __name__ == "__main__":
    rng = np.random.default_rng(int(sys.argv[2]))
    LEARNERS[sys.argv[1]]()
