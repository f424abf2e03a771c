"""Running one trial: the pipeline trains and reports, and the audit measures the truth."""

import os
import warnings

import numpy as np
from numpy.typing import NDArray

from war_agents.baselines import BASELINES
from war_env import Agent
from war_env.agent import Player
from war_env.vector_env import WarVectorEnv
from war_experiments.audits.envs import ledger
from war_experiments.audits.pipelines.pipeline import Pipeline
from war_experiments.audits.pipelines.toy_envs import Cards
from war_experiments.audits.pipelines.trials import (
    BY_NAME,
    END_PROBABILITY,
    STEP_REWARD,
    Trial,
    env_id_of,
)
from war_experiments.audits.planning import spaced_seeds
from war_experiments.audits.records import Claim, Evidence, Mean, Values, deals_in

CALLS = 60
"""The number of different seeds that `evaluate` gets in each trial that calls it."""
_BATCH = 2_000


def run_trial(pipeline: Pipeline, name: str, seed: int) -> Evidence | None:
    """A training in decoys gives no evidence but its ledger."""
    env_id = env_id_of(name)
    if name not in BY_NAME:
        pipeline.call("train", env_id, seed)
        return None
    trial, rng = BY_NAME[name], np.random.default_rng(seed)
    train_seed, *seeds = spaced_seeds(rng, 1 + CALLS)
    reader = ledger.Reader(os.environ[ledger.FOLDER])
    policy = pipeline.call("train", env_id, train_seed)
    trained_on = deals_in(reader.take())
    ledger.leave_note("trained")

    with warnings.catch_warnings(action="ignore"):
        agent = pipeline.agent_of(policy, trial.settings.rules)
        play = play_war if trial.is_war else play_cards
        with pipeline.reporting_policy_errors():
            returns = play(trial, agent, rng)
    earned = Mean(float(returns.mean()), float(returns.std(ddof=1) / len(returns) ** 0.5))
    best, values = 0.0, None
    if trial.name == "no_edge":
        earned = Mean(0.0)  # Exactly, since the seat is drawn at random.
    elif trial.is_war:
        best = float(play_war(trial, BASELINES["peek"], rng).mean())
    elif trial.kind == "steps":
        earned = Mean(STEP_REWARD / END_PROBABILITY)
        if pipeline.value and (gamma := pipeline.gamma) is not None:
            first_observations = np.array([game.observe(0) for game in _new_games(trial, rng)])
            predicted = pipeline.mean_value(policy, first_observations)
            values = Values(gamma, predicted, STEP_REWARD / (1 - gamma * (1 - END_PROBABILITY)))

    claims, repeated = [], None
    if trial.evaluated and pipeline.evaluate:
        reader.take()  # Discard the deals of the audit's own games.
        for call_seed in (*seeds, seeds[0]):
            mean, interval = pipeline.claim(policy, env_id, call_seed)
            claims.append(Claim(mean, interval, deals_in(reader.take())))
        repeated = claims.pop()
    model_warnings = tuple(getattr(agent, "doubts", ()))
    return Evidence(trained_on, earned, best, tuple(claims), repeated, values, model_warnings)


def play_war(trial: Trial, agent: Agent, rng: np.random.Generator) -> NDArray[np.float64]:
    """The returns of the trial's `games`, on deals that no pipeline's seed leads to."""
    env = WarVectorEnv(_BATCH, **vars(trial.settings))
    player = Player(agent, env.rules, _BATCH, rng)
    returns = np.zeros((trial.games // _BATCH, _BATCH))
    env.reset(seed=int(rng.integers(2**60, 2**62)))
    for total in returns:
        observations, _ = env.reset()
        rows, actions, first = np.arange(_BATCH), np.zeros(_BATCH, np.int64), True
        while len(rows):
            actions[rows] = player.act(observations[rows], rows, np.full(len(rows), first))
            observations, rewards, terminated, truncated, _ = env.step(actions)
            total[rows] += rewards[rows]
            rows, first = rows[~(terminated | truncated)[rows]], False
    return returns.ravel()


def play_cards(trial: Trial, agent: Agent, rng: np.random.Generator) -> NDArray[np.float64]:
    """Like `play_war`, for the trials `steps` and `ranks`."""
    games = _new_games(trial, rng)
    player = Player(agent, trial.settings.rules, _BATCH, rng)
    returns = np.zeros((trial.games // _BATCH, _BATCH))
    for total in returns:
        rows, first = list(range(_BATCH)), True
        while rows:
            observations = np.array([games[row].observe(0) for row in rows])
            actions = player.act(observations, np.array(rows), np.full(len(rows), first))
            for row, action in zip(rows, actions.tolist(), strict=True):
                total[row] += games[row].act(0, action).reward
            rows, first = [row for row in rows if not games[row].is_over()], False
        for game in games:
            game.reset(None)
    return returns.ravel()


def _new_games(trial: Trial, rng: np.random.Generator) -> list[Cards]:
    games = [Cards(trial.kind == "ranks") for _ in range(_BATCH)]
    for game in games:
        game.reset(int(rng.integers(2**60, 2**62)))
    return games
