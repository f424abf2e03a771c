"""Two small linear learners, for any of the three interfaces, with bugs that a flag plants.

    war audit -- python experiments/benchmarks/small_learners.py {env} --seed {seed}
    war audit -- python experiments/benchmarks/small_learners.py {module} --interface AEC \
        --learner Q --bug "reward on another's turn lost"

Each bug is one `if bug == ...`, so this also shows what the audit's faults look like in code.
"""

import argparse
import importlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Settings: TypeAlias = argparse.Namespace
MakeEnv: TypeAlias = Callable[[], Any]
Act: TypeAlias = Callable[[Array], int]
SIZE, ACTIONS, ENVS, ROLLOUT = 17, 4, 8, 256


class Transition(NamedTuple):
    """One step of one player; or, as arrays, its consecutive steps."""

    features: Any
    action: Any
    reward: Any
    next_features: Any
    terminated: Any
    truncated: Any


Played: TypeAlias = Iterator[tuple[int | str, Transition]]
"""Transitions, each with the env or the player that it belongs to."""


class FrameStack:
    """The latest observations, concatenated. They stand in for a recurrent state."""

    def __init__(self, settings: Settings) -> None:
        self.bug, self.features = settings.bug, np.zeros(SIZE * settings.frames)
        self.clear_next = False

    def push(self, observation: Array, first: bool = False) -> Array:
        clear = first and self.bug != "state never reset"
        if self.bug == "state reset a step late":
            clear, self.clear_next = self.clear_next, first
        self.features = np.concatenate([observation, self.features[:-SIZE] * (not clear)])
        return self.features


def play_gymnasium(make_env: MakeEnv, settings: Settings, act: Act) -> Played:
    bug, seed = settings.bug, settings.seed
    envs = gymnasium.vector.SyncVectorEnv([make_env] * ENVS)
    seeds: Any = [seed] * ENVS if bug == "copies share a seed" else seed
    stacks, done = [FrameStack(settings) for _ in range(ENVS)], np.zeros(ENVS, bool)
    observations, _ = envs.reset(seed=seeds)
    features = [stack.push(row, True) for stack, row in zip(stacks, observations, strict=True)]
    while True:
        actions = [act(row) for row in features]
        observations, rewards, terminated, truncated, _ = envs.step(np.array(actions))
        for env, stack in enumerate(stacks):
            after = stack.push(observations[env], done[env])
            if not done[env] or bug == "autoreset step trained on":
                outcome = rewards[env], after, terminated[env], truncated[env]
                yield env, Transition(features[env], actions[env], *outcome)
            features[env] = after
        done = terminated | truncated


def play_one_env(make_env: MakeEnv, settings: Settings, act: Act) -> Played:
    env, stack, seed = make_env(), FrameStack(settings), settings.seed
    while True:
        features, done = stack.push(env.reset(seed=seed)[0], True), False
        seed = seed if settings.bug == "one seed at every reset" else None
        while not done:
            action = act(features)
            observation, reward, terminated, truncated, _ = env.step(action)
            after = stack.push(observation)
            yield 0, Transition(features, action, reward, after, terminated, truncated)
            features, done = after, terminated or truncated


def play_parallel(make_env: MakeEnv, settings: Settings, act: Act) -> Played:
    env, seed = make_env(), settings.seed
    agents = env.possible_agents
    stacks = {agent: FrameStack(settings) for agent in agents}
    while True:
        (observations, _), seed = env.reset(seed=seed), None
        features = {agent: stacks[agent].push(observations[agent], True) for agent in agents}
        while env.agents:
            actions = {agent: act(features[agent]) for agent in agents}
            observations, rewards, terminated, truncated, _ = env.step(actions)
            if settings.bug == "rewards swapped":
                rewards = dict(zip(agents, reversed(rewards.values()), strict=True))
            if settings.bug == "first agent's reward for all":
                rewards = dict.fromkeys(agents, rewards[agents[0]])
            if settings.team_reward:
                rewards = dict.fromkeys(agents, sum(rewards.values()))
            for agent in agents:
                after = stacks[agent].push(observations[agent])
                outcome = rewards[agent], after, terminated[agent], truncated[agent]
                yield agent, Transition(features[agent], actions[agent], *outcome)
                features[agent] = after


def play_aec(make_env: MakeEnv, settings: Settings, act: Act) -> Played:
    """A move's transition is complete at the player's next turn, when `last` has its reward."""
    env, seed, bug = make_env(), settings.seed, settings.bug
    stacks = {agent: FrameStack(settings) for agent in env.possible_agents}
    while True:
        env.reset(seed=seed)
        seed = None
        moves: dict[str, tuple[Array, int, float]] = {}
        wrong_next: dict[str, Array] = {}
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            features = stacks[agent].push(observation, agent not in moves)
            if agent in moves:
                before, action, wrong_reward = moves[agent]
                stored = reward if np.isnan(wrong_reward) else wrong_reward
                after = wrong_next.get(agent, features)
                yield agent, Transition(before, action, stored, after, terminated, truncated)
            if terminated or truncated:
                env.step(None)
                continue
            action, wrong_reward = act(features), np.nan
            env.step(action)
            if bug in ("reward on another's turn lost", "reply left out of the move"):
                wrong_reward = env.rewards[agent]
            if bug == "reply left out of the move":  # The next observation is the opponent's.
                wrong_next[agent] = env.observe(env.agent_selection)
            if bug == "reward of last() given to the next move":
                wrong_reward = reward
            if bug == "rewards swapped":  # After `step`, `last` describes the next player.
                wrong_reward = env.rewards[env.agent_selection]
            moves[agent] = features, action, wrong_reward


def with_bug(steps: Transition, bug: str) -> Transition:
    """One player's consecutive steps, as a buggy buffer would hold them."""
    if bug == "time limit treated as the end":
        return steps._replace(terminated=steps.terminated | steps.truncated)
    if bug == "reset observation at a time limit":
        following = np.roll(steps.features, -1, 0)
        cut = steps.truncated[:, None]
        return steps._replace(next_features=np.where(cut, following, steps.next_features))
    if bug == "earlier observation at a time limit":
        cut = steps.truncated[:, None]
        return steps._replace(next_features=np.where(cut, steps.features, steps.next_features))
    if bug == "bootstrap through the end":
        done = steps.terminated | steps.truncated
        return steps._replace(terminated=np.zeros_like(done), truncated=done)
    if bug in ("ends a step late", "ends a step early"):
        ends = np.roll([steps.terminated, steps.truncated], 1 if "late" in bug else -1, 1)
        return steps._replace(terminated=ends[0], truncated=ends[1])
    if bug in ("reward a step late", "reward a step early"):
        return steps._replace(reward=np.roll(steps.reward, 1 if "late" in bug else -1))
    if bug == "next observation stored":
        return steps._replace(features=steps.next_features)
    if bug == "wrong sign":
        return steps._replace(reward=-steps.reward)
    return steps


def where_returns_stop(steps: Transition, bug: str) -> Any:
    if bug == "return crosses the end":
        return np.zeros_like(steps.terminated)
    if bug == "return crosses a time limit":
        return steps.terminated
    return steps.terminated | steps.truncated


def mean_errors(features: Array, errors: Array) -> Any:
    """Each feature's mean error over the rows where it is on. A row's features split its error."""
    shares = features / np.maximum(features.sum(1, keepdims=True), 1)
    return (errors.T @ shares / (features.sum(0) + 1)).T


class PolicyGradient:
    """An actor and a critic, with generalised advantage estimation."""

    def __init__(self, settings: Settings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.actor = np.zeros((SIZE * settings.frames, ACTIONS))
        self.critic = rng.normal(0, settings.initial_noise, len(self.actor))

    def act(self, features: Array) -> int:
        return int((features @ self.actor + self.rng.gumbel(size=ACTIONS)).argmax())

    def learn(self, rollouts: list[Transition], share_done: float) -> None:
        features = np.concatenate([steps.features for steps in rollouts])
        actions = np.concatenate([steps.action for steps in rollouts])
        advantages = np.concatenate([self.advantages(steps) for steps in rollouts])
        self.critic += self.settings.critic_rate * mean_errors(features, advantages)
        odds = np.exp(features @ self.actor)
        scores = np.eye(ACTIONS)[actions] - odds / odds.sum(1, keepdims=True)
        gradient = mean_errors(features, scores * advantages[:, None])
        self.actor += self.settings.rate * (10 * gradient - 0.01 * self.actor)

    def advantages(self, steps: Transition) -> Any:
        gamma, decay = self.settings.gamma, self.settings.gamma * self.settings.trace
        bootstrap = gamma * (steps.next_features @ self.critic) * ~steps.terminated
        errors = (steps.reward + bootstrap - steps.features @ self.critic).tolist()
        stops = where_returns_stop(steps, self.settings.bug).tolist()
        for step in reversed(range(len(errors) - 1)):
            errors[step] += 0 if stops[step] else decay * errors[step + 1]
        return np.array(errors)


class QLearning:
    """ε-greedy, with n-step returns and a replay buffer."""

    def __init__(self, settings: Settings, rng: np.random.Generator) -> None:
        self.settings, self.rng, self.epsilon = settings, rng, 1.0
        self.weights = rng.normal(0, settings.initial_noise, (SIZE * settings.frames, ACTIONS))
        self.replay: list[tuple[Array, ...]] = []

    def act(self, features: Array) -> int:
        noise = self.rng.random(ACTIONS + 1)
        if noise[-1] < self.epsilon:
            return int(noise[:-1].argmax())
        return int((features @ self.weights + 1e-6 * noise[:-1]).argmax())

    def learn(self, rollouts: list[Transition], share_done: float) -> None:
        self.epsilon = max(self.settings.epsilon, 1 - 2 * share_done)
        self.replay.append(concatenate([self.n_step(steps) for steps in rollouts]))
        batch = concatenate([self.replay[i] for i in self.rng.integers(len(self.replay), size=4)])
        features, actions, returns, next_features, discounts = batch
        targets = returns + discounts * (next_features @ self.weights).max(1)
        for action, weights in enumerate(self.weights.T):
            rows = actions == action
            errors = targets[rows] - features[rows] @ weights
            weights += self.settings.rate * mean_errors(features[rows], errors)

    def n_step(self, steps: Transition) -> tuple[Array, ...]:
        stops = where_returns_stop(steps, self.settings.bug)
        last = np.arange(len(stops))
        returns, discounts = steps.reward.astype(float), np.full(len(last), self.settings.gamma)
        for _ in range(self.settings.n_step - 1):
            continues = ~stops[last] & (last < len(stops) - 1)
            last = last + continues
            returns += continues * discounts * steps.reward[last]
            discounts *= np.where(continues, self.settings.gamma, 1)
        discounts *= ~steps.terminated[last]
        return steps.features, steps.action, returns, steps.next_features[last], discounts


def concatenate(parts: list[tuple[Array, ...]]) -> tuple[Array, ...]:
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


LEARNERS: dict[str, Any] = {"PG": PolicyGradient, "Q": QLearning}
PLAYS = {
    "vector": play_gymnasium,
    "single": play_one_env,
    "Parallel": play_parallel,
    "AEC": play_aec,
}


def env_maker(settings: Settings) -> MakeEnv:
    if settings.interface in ("vector", "single"):
        return lambda: gymnasium.make(settings.env)
    module = importlib.import_module(settings.env)
    return module.env if settings.interface == "AEC" else module.parallel_env  # type: ignore[no-any-return]


def train(settings: Settings, make_env: MakeEnv) -> None:
    learner = LEARNERS[settings.learner](settings, np.random.default_rng(settings.seed))
    played = PLAYS[settings.interface](make_env, settings, learner.act)
    for step in range(0, settings.steps, ROLLOUT):
        streams = defaultdict(list)
        for _ in range(ROLLOUT):
            stream, transition = next(played)
            streams[stream].append(transition)
        rollouts = [Transition(*map(np.array, zip(*s, strict=True))) for s in streams.values()]
        learner.learn([with_bug(steps, settings.bug) for steps in rollouts], step / settings.steps)


def read_settings(arguments: list[str] | None = None) -> Settings:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("env", help="a Gymnasium id, or the name of a PettingZoo module")
    parser.add_argument("--interface", choices=PLAYS, default="vector")
    parser.add_argument("--learner", choices=LEARNERS, default="PG")
    parser.add_argument("--bug", default="")
    parser.add_argument("--team-reward", action="store_true")
    numbers = {"seed": 1, "steps": 20_000, "frames": 1, "gamma": 0.95, "rate": 0.5}
    numbers |= {"critic-rate": 0.5, "trace": 0.8, "n-step": 3, "epsilon": 0.1, "initial-noise": 0.0}
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    return parser.parse_args(arguments)


if __name__ == "__main__":
    chosen = read_settings()
    train(chosen, env_maker(chosen))
