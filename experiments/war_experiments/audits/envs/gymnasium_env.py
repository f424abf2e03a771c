"""A trial as a Gymnasium env."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import gymnasium

from . import ledger
from .layout import Layout
from .real_envs import decoy_for
from .single_agent import RENDER_MODES, SingleAgentEnv, new_runner


class DecoyEnv(SingleAgentEnv, gymnasium.Env):
    pass


def make(render_mode: str | None = None, **keywords: Any) -> Any:
    def new_decoy(layout: Layout) -> DecoyEnv:
        return DecoyEnv(new_runner([layout], "Gymnasium"), layout, render_mode)

    return decoy_for(gymnasium, keywords, new_decoy)


# By this, Gymnasium knows which wrapper a mode such as "rgb_array_list" needs.
make.metadata = {"render_modes": RENDER_MODES}  # type: ignore[attr-defined]


def make_vector(
    num_envs: int = 1,
    make_one: Callable[..., Any] = make,
    autoreset_mode: Any = None,
    max_episode_steps: int | None = None,
    **keywords: Any,
) -> Any:
    """Stands in for an env's native vector env. A decoy keeps its own time limit."""
    trial = ledger.assignment().trial
    limit = trial.limit if trial else max_episode_steps

    def make_limited() -> Any:
        env = make_one(**keywords)
        return gymnasium.wrappers.TimeLimit(env, limit) if limit and limit != -1 else env

    mode = {"autoreset_mode": autoreset_mode} if autoreset_mode else {}
    return gymnasium.vector.SyncVectorEnv([make_limited] * num_envs, **mode)
