"""Running one trial: the pipeline trains and reports, and the audit measures the truth."""

import dataclasses
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from war_agents import PolicyAgent, make_agent
from war_env import Agent
from war_env._support.seeds import derive
from war_env.agent import Player
from war_experiments.auditing.envs import make_vector_env
from war_experiments.auditing.evidence import Claim, Evidence, Mean, Values
from war_experiments.auditing.ledger import take_deals
from war_experiments.auditing.pipeline import Pipeline, blaming
from war_experiments.auditing.trials import Trial

CALLS = 60
"""The seeds that `evaluate` gets in each trial that calls it."""
_AT_ONCE = 2_000


class Played(NamedTuple):
    returns: NDArray[np.float64]
    first_observations: NDArray[np.float32]


def gather(pipeline: Pipeline, trial: Trial, seed: int) -> Evidence:
    rng = np.random.default_rng(derive(seed, "audit", trial.name))
    train_seed, *seeds = far_apart(rng, 1 + CALLS)
    take_deals()
    policy = pipeline.call("train", trial.env_id, train_seed)
    trained_on = take_deals()

    with warnings.catch_warnings(action="ignore"):
        agent = pipeline.agent_of(policy, trial.settings.rules)
        with blaming("what train returned", pipeline.train):
            returns = play(trial, agent, rng).returns
    earned = Mean(float(returns.mean()), float(returns.std(ddof=1) / len(returns) ** 0.5))
    best = 0.0
    if trial.name == "no_edge":
        earned = Mean(0.0)  # Exactly, since the seat is drawn at random.
    elif trial.pays != "steps":
        highest = PolicyAgent(lambda seen: (seen[:, -4:] / trial.scales).argmax(1), "peek")
        best = float(play(trial, highest, rng).returns.mean())

    values = None
    if trial.pays == "steps" and pipeline.value and (gamma := pipeline.gamma) is not None:
        whole = play(dataclasses.replace(trial, cutting=0), make_agent("slot0"), rng, gamma)
        cut = play(trial, make_agent("slot0"), rng, gamma) if trial.cutting else whole
        said = pipeline.mean_value(policy, whole.first_observations)
        values = Values(gamma, said, float(whole.returns.mean()), float(cut.returns.mean()))

    claims = []
    take_deals()
    for own in (*seeds, seeds[0]) if trial.evaluated and pipeline.evaluate else ():
        mean, *ends = pipeline.claim(policy, trial.env_id, own)
        claims.append(Claim(mean, (ends[0], ends[1]) if ends else None, take_deals()))
    repeated = claims.pop() if claims else None
    doubts = tuple(getattr(agent, "doubts", ()))
    return Evidence(trained_on, earned, best, tuple(claims), repeated, values, doubts)


def far_apart(rng: np.random.Generator, count: int) -> list[int]:
    """Seeds below 2**31, with millions between any two: `make_vec` uses those that follow."""
    blocks = 1 + rng.choice(255, count, replace=False)
    seeds: list[int] = (blocks * 2**23 + rng.integers(2**22, size=count)).tolist()
    return seeds


def play(trial: Trial, agent: Agent, rng: np.random.Generator, gamma: float = 1.0) -> Played:
    """Play the trial's `games`, each to its end, on deals that no pipeline's seed leads to."""
    env = make_vector_env(trial, _AT_ONCE)
    player = Player(agent, env.rules, _AT_ONCE, rng)
    returns, firsts = np.zeros((trial.games // _AT_ONCE, _AT_ONCE)), []
    env.reset(seed=int(rng.integers(2**60, 2**62)))
    for total in returns:
        observations, _ = env.reset()
        firsts.append(observations)
        rows, actions, step = np.arange(_AT_ONCE), np.zeros(_AT_ONCE, np.int64), 0
        while len(rows):
            actions[rows] = player.act(observations[rows], rows, np.full(len(rows), step == 0))
            observations, rewards, terminated, truncated, _ = env.step(actions)
            total[rows] += gamma**step * rewards[rows]
            rows, step = rows[~(terminated | truncated)[rows]], step + 1
    return Played(returns.ravel(), np.concatenate(firsts))
