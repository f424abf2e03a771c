"""A trial as a Gymnasium env."""

from __future__ import annotations

import operator
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from . import ledger
from .episode_runner import EpisodeRunner
from .trial_specs import ACTIONS, SIZE

RENDER_MODES = ["human", "ansi", "rgb_array"]


def new_info() -> dict[str, Any]:
    return {"action_mask": np.array([1] * ACTIONS, np.int8)}


def blank_frame(render_mode: str | None) -> Any:
    """There is nothing to watch, but a script that records a video should still run."""
    return {"ansi": "", "rgb_array": np.zeros((64, 64, 3), np.uint8)}.get(render_mode or "")


class RunnerEnv(gymnasium.Env[NDArray[np.float32], Any]):
    """Wraps a one-player `EpisodeRunner`, or any object with the same methods."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(self, runner: Any, render_mode: str | None) -> None:
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 1, (SIZE,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._runner = runner

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        seed = None if seed is None else operator.index(seed)  # Gymnasium refuses NumPy integers.
        super().reset(seed=seed)
        self._runner.reset(seed)
        return self._runner.observe(0), new_info()

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        reward = self._runner.act(0, action).reward
        terminated, truncated = self._runner.end_flags()
        return self._runner.observe(0), float(reward), terminated, truncated, new_info()

    def action_masks(self) -> NDArray[np.bool_]:
        return np.ones(ACTIONS, np.bool_)

    def render(self) -> Any:
        return blank_frame(self.render_mode)


class TrialEnv(RunnerEnv):
    """Keywords that a script has for its usual env are ignored."""

    def __init__(self, trial_name: str, render_mode: str | None = None, **ignored: Any) -> None:
        super().__init__(EpisodeRunner(trial_name, ledger.GYMNASIUM), render_mode)
