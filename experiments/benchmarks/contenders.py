"""What is timed. Each function sets a contender up, and returns one round of its work.

A round returns the games, battles or steps that it did. Actions are drawn beforehand; making
observations and resetting are part of the work.
"""

import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import gymnasium
import numpy as np

from war_env import BatchEnv, Rules, simulate
from war_experiments import duel

Round: TypeAlias = Callable[[], int]

ENVS = 4096
_GAMES = 262_144
_STEPS = 20_000
_RNG = np.random.default_rng(1)


def yardstick() -> Round:
    folder = tempfile.TemporaryDirectory()
    source = Path(__file__).with_name("yardstick.c")
    processor = os.environ.get("NUMBA_CPU_NAME", "native")  # The one that our code is built for.
    compiler = [os.environ.get("CC", "cc"), "-O3", f"-march={processor}"]
    subprocess.run([*compiler, source, "-o", Path(folder.name, "yardstick")], check=True)

    def play() -> int:
        printed = subprocess.check_output([Path(folder.name, "yardstick"), str(_GAMES)])
        assert json.loads(printed)["battles"] > 0
        return _GAMES

    return play


def simulated_games(workers: int = 1, games: int = _GAMES) -> Round:
    return lambda: len(simulate(games=games, workers=workers))


def simulated_battles(players: int) -> Round:
    return lambda: int(simulate(Rules(players=players), _GAMES, workers=1).battles.sum())


def duel_games(agent: str, games: int = _GAMES) -> Round:
    return lambda: duel(agent, "random", games=games, workers=1).games


def vector_steps(envs: int = ENVS, steps: int = 250, workers: int = 1) -> Round:
    env = gymnasium.make_vec("war_env/War-v0", num_envs=envs, workers=workers)
    env.reset(seed=1)
    return _stepping(env.step, list(_RNG.integers(4, size=(steps, envs))), envs)


def batch_steps(games: int, steps: int, workers: int) -> Round:
    env = BatchEnv(games, workers=workers)
    env.reset(seed=1)
    return _stepping(env.step, list(_RNG.integers(4, size=(steps, games, 2))), games)


def envpool_steps(name: str) -> Round:
    import envpool

    env = envpool.make_gymnasium(name, num_envs=ENVS, num_threads=1)
    env.reset()
    actions = _RNG.integers(env.action_space.n, size=(25, ENVS), dtype=np.int32)
    return _stepping(env.step, list(actions), ENVS)


def pgx_steps(name: str) -> Round:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env, steps = pgx.make(name), 150

    def legal_step(state: Any, draw: Any, key: Any) -> Any:
        # An illegal action ends a Pgx game, so the drawn numbers pick among the legal ones.
        action = (draw * state.legal_action_mask).argmax()
        return auto_reset(env.step, env.init)(state, action, key)

    step = jax.jit(jax.vmap(legal_step))
    keys = list(jax.random.split(jax.random.PRNGKey(1), (steps + 1, ENVS)))
    draws = list(jax.numpy.asarray(1 + _RNG.random((steps, ENVS, env.num_actions), np.float32)))
    state = jax.jit(jax.vmap(env.init))(keys.pop())

    def play() -> int:
        nonlocal state
        for draw, key in zip(draws, keys, strict=True):
            state = step(state, draw, key)
        jax.block_until_ready(state)
        return steps * ENVS

    return play


def _stepping(step: Callable[[Any], Any], actions: list[Any], envs: int) -> Round:
    def play() -> int:
        for action in actions:
            step(action)
        return len(actions) * envs

    return play


def parallel_steps(env: Any) -> Round:
    env.reset(seed=1)
    drawn = _RNG.integers(env.action_space(env.agents[0]).n, size=(_STEPS, len(env.agents)))
    actions = [dict(zip(env.agents, row, strict=True)) for row in drawn.tolist()]

    def play() -> int:
        for action in actions:
            env.step(action)
            if not env.agents:
                env.reset()
        return len(actions)

    return play


def aec_steps(env: Any) -> Round:
    """A step is one player's `last()` and `step()`."""
    env.reset(seed=1)
    actions = itertools.cycle(_RNG.integers(env.action_space("player_0").n, size=_STEPS).tolist())

    def play() -> int:
        steps = 0
        while steps < _STEPS:
            env.reset()
            for _ in env.agent_iter():
                _, _, terminated, truncated, _ = env.last()
                env.step(None if terminated or truncated else next(actions))
                steps += 1
        return steps

    return play


def gymnasium_steps(name: str) -> Round:
    env: Any = gymnasium.make(name)
    env.reset(seed=1)
    actions = _RNG.integers(env.action_space.n, size=_STEPS).tolist()

    def play() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return play
