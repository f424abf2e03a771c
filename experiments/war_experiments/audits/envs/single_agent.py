"""What the decoys of Gymnasium and of old Gym share, and the spaces of the audit's own id."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import ledger
from .episode_runner import EpisodeRunner
from .layout import Layout

SIZE, ACTIONS = 17, 4
"""The size of an observation and the number of actions in War, at the level `peek`."""
RENDER_MODES = ["human", "ansi", "rgb_array"]


def war_layout(spaces: Any) -> Layout:
    """`spaces` is a library's module of that name."""
    return Layout(spaces.Box(0, 1, (SIZE,), np.float32), spaces.Discrete(ACTIONS))


def new_runner(layouts: list[Layout], interface: str) -> EpisodeRunner:
    """A runner of this training's trial."""
    trial = ledger.assignment().trial
    assert trial
    return EpisodeRunner(trial, layouts, interface)


def new_info(layout: Layout) -> dict[str, Any]:
    if not layout.has_discrete_actions:
        return {}
    return {"action_mask": np.ones(layout.action_space.n, np.int8)}


def blank_frame(render_mode: str | None) -> Any:
    """There is nothing to watch, but a script that records a video should still run."""
    return {"ansi": "", "rgb_array": np.zeros((64, 64, 3), np.uint8)}.get(render_mode or "")


class SingleAgentEnv:
    """Today's API, around an `EpisodeRunner` or an object like it. A wrapper truncates."""

    def __init__(self, runner: Any, layout: Layout, render_mode: str | None = None) -> None:
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": 4}
        self.render_mode = render_mode
        self.observation_space, self.action_space = layout.observation_space, layout.action_space
        self._runner, self._layout = runner, layout

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        seed = None if seed is None else int(seed)  # Gymnasium refuses NumPy integers.
        super().reset(seed=seed)  # type: ignore[misc]
        self._runner.reset(seed)
        return self._runner.observe(0), new_info(self._layout)

    def step(self, action: Any) -> Any:
        reward = float(self._runner.act(0, action).reward)
        terminated = self._runner.is_over()
        return self._runner.observe(0), reward, terminated, False, new_info(self._layout)

    def action_masks(self) -> Any:
        return np.ones(self.action_space.n, np.bool_)

    def render(self) -> Any:
        return blank_frame(self.render_mode)
