"""The Gymnasium environment: one seat of one game."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from war_env._support.actions import check_action
from war_env._support.seeds import as_seed
from war_env.agent import Agent, Strategy
from war_env.engine.record import Result
from war_env.one_seat import OneSeat
from war_env.rendering import RENDER_FPS, render_one
from war_env.rules import Rules
from war_env.settings import RENDER_MODES, Settings

_PLAYING, _UNFINISHED = Result.PLAYING.value, Result.UNFINISHED.value


class WarEnv(gymnasium.Env[NDArray[np.float32], Any]):
    """One seat against copies of `opponent`. With `seat=None` the seat is drawn at each reset."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str = "choose",
        *,
        opponent: Agent | Strategy | None = None,
        seat: int | None = None,
        **keywords: Any,
    ) -> None:
        settings = Settings.from_keywords(rules, keywords, "opponent", "seat")
        self.rules = settings.rules
        self.render_mode = settings.render_mode
        self.observation_names = settings.observation_names
        self.observation_space = settings.observation_space()
        self.action_space = settings.action_space()
        self._seat = OneSeat(settings, 1, opponent, seat)
        self._step = self._seat.episodes.new_step()
        self._action = np.zeros((1, 1), np.int64)
        self._result: int | None = None

    def set_opponent(self, opponent: Agent | Strategy | None) -> None:
        """Play against this agent from the next deal on."""
        self._seat.set_opponent(opponent)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Deal the next game, or start from `options["hands"]`."""
        episodes = self._seat.episodes
        hands = episodes.read_hands(options)
        if seed is not None:
            seed = as_seed(seed)
            super().reset(seed=seed)
        elif not episodes.seeded:
            seed = int(self.np_random.integers(2**48))
        if seed is not None:
            self._seat.seed(episodes.all_rows, [seed])
        self._seat.deal(episodes.all_rows, self._step, hands)
        return self._hand_out()

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        if self._result != _PLAYING:
            self._seat.episodes.require_reset("step")
            raise RuntimeError("the game is over: call reset() before step()")
        self._action[0, 0] = check_action(action, self.rules.war_cards)
        self._seat.step(self._action, self._step)
        observation, info = self._hand_out()
        truncated = self._result == _UNFINISHED
        terminated = self._result != _PLAYING and not truncated
        return observation, self._step.rewards.item(), terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The distinct choices, for MaskablePPO."""
        self._seat.episodes.require_reset("action_masks")
        return self._step.masks.flatten().astype(np.bool_)

    def render(self) -> Any:
        return render_one(self._seat.episodes)

    def _hand_out(self) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Copy the latest step out of its arrays, which the next step overwrites."""
        step = self._step
        (battles,), (wars,), (winner,), (seat,), (self._result,) = step.facts.tolist()
        if self.render_mode == "human":
            self.render()
        return step.observations.flatten(), {
            "action_mask": step.masks.flatten(),
            "in_war": step.in_war.item(),
            "seat": seat,
            "battles": battles,
            "wars": wars,
            "winner": winner,
        }
