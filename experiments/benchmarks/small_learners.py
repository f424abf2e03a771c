"""Two small learners in NumPy, for any interface and space, with bugs that a flag plants.

In this folder:

    war audit -- python small_learners.py Pendulum-v1
    war audit -- python small_learners.py "{module}" --interface AEC --bug "BUG" --learner Q

Each bug is one `if bug == ...`, so this also shows what the audit's faults look like in code.
"""

import argparse
import importlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import gymnasium
import numpy as np
from small_networks import Array, Network

Settings: TypeAlias = argparse.Namespace
MakeEnv: TypeAlias = Callable[[], Any]
Act: TypeAlias = Callable[[Array], Any]
ENVS, ROLLOUT = 8, 256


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
        self.bug, self.frames, self.features = settings.bug, settings.frames, np.zeros(0)
        self.clear_next = False

    def push(self, observation: Array, first: bool = False) -> Array:
        clear = first and self.bug != "state never reset"
        if self.bug == "state reset a step late":
            clear, self.clear_next = self.clear_next, first
        if clear or not len(self.features):
            self.features = np.zeros(len(observation) * self.frames)
        self.features = np.concatenate([observation, self.features[: -len(observation)]])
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
    observation = None
    while True:
        first, _ = env.reset(seed=seed)
        if observation is None or settings.bug != "observation from reset dropped":
            observation = first
        features, done, steps = stack.push(observation, True), False, 0
        seed = seed if settings.bug == "one seed at every reset" else None
        while not done:
            action = act(features)
            observation, reward, terminated, truncated, _ = env.step(action)
            after, done, steps = stack.push(observation), terminated or truncated, steps + 1
            if settings.count_steps:  # As code for old Gym's single flag `done` does.
                truncated = steps == env.spec.max_episode_steps
                terminated = done and not truncated
            yield 0, Transition(features, action, reward, after, terminated, truncated)
            features = after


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
        moves: dict[str, tuple[Array, Any, float]] = {}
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
    if bug == "done mask inverted":
        done = steps.terminated | steps.truncated
        return steps._replace(terminated=~steps.terminated, truncated=done)
    return steps


def trained_on(steps: Transition, bug: str) -> Array:
    """Which of the steps count in the loss."""
    done = steps.terminated | steps.truncated
    left_out = {
        "first step left out": np.roll(done, 1),
        "last step left out": done,
        "truncated steps dropped": steps.truncated,
    }
    counted: Array = ~left_out.get(bug, np.zeros_like(done))
    return counted


def episode_returns(steps: Transition, gamma: float, bug: str) -> Array:
    """Whole returns, for the bugs that only code without a critic has."""
    returns: list[float] = []
    for rewards in np.split(steps.reward, np.flatnonzero(steps.terminated | steps.truncated) + 1):
        total, of_episode = 0.0, []
        for reward in rewards if bug == "returns add up the past" else rewards[::-1]:
            total = reward + gamma * total
            of_episode.append(total)
            if bug == "returns reversed inside the loop":
                of_episode.reverse()
        returns += of_episode
    return np.array(returns)


BUGS_IN_WHOLE_RETURNS = (
    "returns reversed inside the loop",
    "returns never reversed",
    "returns add up the past",
)


def where_returns_stop(steps: Transition, bug: str) -> Any:
    if bug == "return crosses the end":
        return np.zeros_like(steps.terminated)
    if bug == "return crosses a time limit":
        return steps.terminated
    return steps.terminated | steps.truncated


class PolicyGradient:
    """An actor and a critic, with generalised advantage estimation. A Box gets a normal policy."""

    def __init__(self, settings: Settings, size: int, actions: Any) -> None:
        self.settings, self.rng = settings, np.random.default_rng(settings.seed)
        self.is_box = isinstance(actions, gymnasium.spaces.Box)
        self.outputs = actions.shape[0] if self.is_box else int(actions.n)
        self.actor = Network(size, self.outputs, settings.rate, self.rng)
        self.critic = Network(size, 1, settings.critic_rate, self.rng)

    def act(self, features: Array) -> Any:
        if self.is_box:
            return self.actor.of_one(features) + self.rng.normal(size=self.outputs)
        return int((self.actor.of_one(features) + self.rng.gumbel(size=self.outputs)).argmax())

    def learn(self, rollouts: list[Transition], steps_done: int) -> None:
        features, actions, advantages = concatenate([self.batch(steps) for steps in rollouts])
        targets = self.critic(features) + advantages[:, None]
        for _ in range(2):
            self.critic.ascend(features, targets - self.critic(features))
        outputs = self.actor(features)
        if self.is_box:
            scores = actions - outputs
        else:
            odds = np.exp(outputs)
            scores = np.eye(self.outputs)[actions] - odds / odds.sum(1, keepdims=True)
        # The pull towards 0 keeps it exploring.
        self.actor.ascend(features, scores * advantages[:, None] - 0.01 * outputs)

    def batch(self, steps: Transition) -> tuple[Array, ...]:
        counted = trained_on(steps, self.settings.bug)
        return steps.features[counted], steps.action[counted], self.advantages(steps)[counted]

    def advantages(self, steps: Transition) -> Any:
        gamma, bug = self.settings.gamma, self.settings.bug
        values = self.critic(steps.features)[:, 0]
        if bug in BUGS_IN_WHOLE_RETURNS:
            return episode_returns(steps, gamma, bug) - values
        bootstrap = gamma * self.critic(steps.next_features)[:, 0] * ~steps.terminated
        errors = (steps.reward + bootstrap - values).tolist()
        stops = where_returns_stop(steps, bug).tolist()
        for step in reversed(range(len(errors) - 1)):
            errors[step] += 0 if stops[step] else gamma * self.settings.trace * errors[step + 1]
        return np.array(errors)


class QLearning:
    """ε-greedy, with n-step returns and a replay buffer. A Box is cut into four actions."""

    def __init__(self, settings: Settings, size: int, actions: Any) -> None:
        self.settings, self.rng, self.epsilon = settings, np.random.default_rng(settings.seed), 1.0
        if isinstance(actions, gymnasium.spaces.Box):
            self.actions = np.linspace(actions.low, actions.high, 4)
        else:
            self.actions = np.arange(actions.n)
        self.network = Network(size, len(self.actions), settings.rate, self.rng)
        self.replay: list[tuple[Array, ...]] = []

    def act(self, features: Array) -> Any:
        if self.rng.random() < self.epsilon:
            return self.actions[int(self.rng.random() * len(self.actions))]
        return self.actions[self.network.of_one(features).argmax()]

    def learn(self, rollouts: list[Transition], steps_done: int) -> None:
        self.epsilon = max(self.settings.epsilon, 1 - steps_done / self.settings.exploration)
        self.replay.append(concatenate([self.n_step(steps) for steps in rollouts]))
        for index in self.rng.integers(len(self.replay), size=4):
            features, actions, returns, next_features, discounts = self.replay[index]
            targets = returns + discounts * self.network(next_features).max(1)
            self.network.ascend(features, actions * (targets[:, None] - self.network(features)))

    def n_step(self, steps: Transition) -> tuple[Array, ...]:
        gamma, bug = self.settings.gamma, self.settings.bug
        stops, last = where_returns_stop(steps, bug), np.arange(len(steps.reward))
        returns, discounts = steps.reward.astype(float), np.full(len(last), gamma)
        for _ in range(self.settings.n_step - 1):
            continues = ~stops[last] & (last < len(stops) - 1)
            last = last + continues
            returns += continues * discounts * steps.reward[last]
            discounts *= np.where(continues, gamma, 1)
        discounts *= ~steps.terminated[last]
        if bug in BUGS_IN_WHOLE_RETURNS:
            returns, discounts = episode_returns(steps, gamma, bug), 0 * discounts
        taken = steps.action.reshape(len(last), -1)[:, :1]
        one_hot = taken == self.actions.reshape(len(self.actions), -1)[:, 0]
        batch = steps.features, one_hot, returns, steps.next_features[last], discounts
        return tuple(part[trained_on(steps, bug)] for part in batch)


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


def rollouts_of(settings: Settings, make_env: MakeEnv) -> Iterator[None]:
    """Train, and pause after each rollout."""
    env = make_env()
    observations, actions = env.observation_space, env.action_space
    if settings.interface in ("Parallel", "AEC"):
        observations, actions = (space(env.possible_agents[0]) for space in (observations, actions))
    size = observations.shape[0] * settings.frames
    learner = LEARNERS[settings.learner](settings, size, actions)
    played = PLAYS[settings.interface](make_env, settings, learner.act)
    for step in range(0, settings.steps, ROLLOUT):
        streams = defaultdict(list)
        for _ in range(ROLLOUT):
            stream, transition = next(played)
            streams[stream].append(transition)
        rollouts = [Transition(*map(np.array, zip(*s, strict=True))) for s in streams.values()]
        if settings.clip_rewards:
            rollouts = [steps._replace(reward=np.sign(steps.reward)) for steps in rollouts]
        learner.learn([with_bug(steps, settings.bug) for steps in rollouts], step)
        yield


def read_settings(arguments: list[str] | None = None) -> Settings:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("env", help="a Gymnasium id, or the name of a PettingZoo module")
    parser.add_argument("--interface", choices=PLAYS, default="vector")
    parser.add_argument("--learner", choices=LEARNERS, default="PG")
    parser.add_argument("--bug", default="")
    for flag in ("--team-reward", "--clip-rewards", "--count-steps"):
        parser.add_argument(flag, action="store_true")
    numbers = {"seed": 1, "steps": 100_000, "frames": 1, "gamma": 0.95, "rate": 0.01}
    numbers |= {"critic-rate": 0.01, "trace": 0.8, "n-step": 3, "epsilon": 0.2, "exploration": 3000}
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    return parser.parse_args(arguments)


if __name__ == "__main__":
    chosen = read_settings()
    for _ in rollouts_of(chosen, env_maker(chosen)):
        pass
