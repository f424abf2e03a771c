"""A trial as an env of old Gym, whose API changed in 0.26."""

from __future__ import annotations

from typing import Any

import gym

from .layout import Layout
from .real_envs import decoy_for
from .single_agent import RENDER_MODES, SingleAgentEnv, blank_frame, new_info, new_runner


class DecoyEnv(SingleAgentEnv, gym.Env):  # type: ignore[misc]
    pass


class EarlyDecoyEnv(DecoyEnv):
    """The API before 0.26."""

    def seed(self, seed: int | None = None) -> list[int | None]:
        self._runner.seed(seed)
        return [seed]

    def reset(
        self, *, seed: int | None = None, return_info: bool = False, options: Any = None
    ) -> Any:
        self._runner.reset(seed)
        observation = self._runner.observe(0)
        return (observation, new_info(self._layout)) if return_info else observation

    def step(self, action: Any) -> Any:
        observation, reward, terminated, _, info = super().step(action)
        return observation, reward, terminated, info

    def render(self, mode: str = "human", **ignored: Any) -> Any:
        return blank_frame(mode)


def make(render_mode: str | None = None, **keywords: Any) -> Any:
    def new_decoy(layout: Layout) -> DecoyEnv:
        is_early = int(gym.__version__.split(".")[1]) < 26
        env_class = EarlyDecoyEnv if is_early else DecoyEnv
        env = env_class(new_runner([layout], "Gym"), layout, render_mode)
        env.metadata["render.modes"] = RENDER_MODES
        return env

    return decoy_for(gym, keywords, new_decoy)
