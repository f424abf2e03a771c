"""Small scripts to audit, and ways to read an audit."""

import sys
from pathlib import Path

from helpers import ROOT

BENCHMARKS = ROOT / "experiments" / "benchmarks"
LEARNER = [sys.executable, BENCHMARKS / "small_learners.py"]
PLAY = """
import os, sys, time
import gymnasium

def play(env, steps=3_000):
    env = gymnasium.make(env) if isinstance(env, str) else env
    env.reset()
    for _ in range(steps):
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset()
"""
# It learns each observation's best action by Q-learning, in any env with discrete actions.
TABLE = """
import collections, random
import gymnasium, numpy as np

random.seed(1)
values = collections.defaultdict(lambda: np.zeros(2))
key = lambda observation: np.asarray(observation).tobytes()

def act(observation, epsilon=0.3):
    return random.randrange(2) if random.random() < epsilon else values[key(observation)].argmax()

def learn(observation, action, reward, after, terminated):
    target = reward + 0.9 * (not terminated) * values[key(after)].max()
    values[key(observation)][action] += 0.05 * (target - values[key(observation)][action])

def train_one_episode(env, seed=None):
    (observation, _), done = env.reset(seed=seed), False
    while not done:
        after, reward, terminated, truncated, _ = env.step(action := act(observation))
        learn(observation, action, reward, after, terminated)
        observation, done = after, terminated or truncated
"""


def script(text, *arguments, start=PLAY):
    """Write script.py, and return the command that runs it."""
    Path("script.py").write_text(start + text)
    return [sys.executable, "script.py", *arguments]


def by_name(result):
    return {check.name: check for check in result.checks}


def names_with(status, result):
    return {check.name for check in result.checks if check.status == status}
