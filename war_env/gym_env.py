"""The Gymnasium environment: one seat of one game."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from numpy.typing import NDArray

from war_env.agent import Agent, Strategy
from war_env.engine.record import Result
from war_env.episodes import endings, new_info
from war_env.interface import WithNpRandom, WithSettings, no_concurrent_calls
from war_env.manual import with_manual
from war_env.one_seat import OneSeat
from war_env.rendering import RENDER_FPS, render_one
from war_env.rules import Rules
from war_env.settings import RENDER_MODES, Keywords, Settings
from war_env.support.actions import check_action
from war_env.support.seeds import as_seed

_PLAYING = Result.PLAYING.value


@with_manual
class WarEnv(WithSettings, WithNpRandom, gymnasium.Env[NDArray[np.float32], Any]):
    """War for Gymnasium, as `gymnasium.make("war_env/War-v0")` gives it: one seat of one game.

    Args:
        opponent: An agent or a plain function for the other seats; None chooses at random.
        seat: The learner's seat; None draws it at each deal.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str = "choose",
        *,
        opponent: Agent | Strategy | None = None,
        seat: int | None = None,
        **keywords: Unpack[Keywords],
    ) -> None:
        settings = Settings.from_keywords(rules, keywords, "opponent", "seat")
        self.render_mode = settings.render_mode
        self.observation_space = settings.observation_space()
        self.action_space = settings.action_space()
        self._seat = OneSeat(settings, 1, opponent, seat)
        self._step = self._seat.episodes.new_step()
        self._action = np.zeros((1, 1), np.int64)
        self._result: int | None = None

    @property
    def settings(self) -> Settings:
        return self._seat.episodes.settings

    def set_opponent(self, opponent: Agent | Strategy | None) -> None:
        """Play against this `opponent` from the next deal on."""
        self._seat.set_opponent(opponent)

    @no_concurrent_calls
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Deal the next game, or the first of a `seed`, or start from `options["hands"]`."""
        episodes = self._seat.episodes
        hands = episodes.read_hands(options)
        if seed is not None:
            seed = as_seed(seed)
            super().reset(seed=seed)
        elif not episodes.seeded:
            seed = self._draw_seed()
        if seed is not None:
            self._seat.seed(episodes.all_rows, [seed])
        self._seat.deal(episodes.all_rows, self._step, hands)
        return self._outputs()

    @no_concurrent_calls
    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        """Flip the slot `action`, and play on to the next step."""
        if self._result != _PLAYING:
            self._seat.episodes.require_reset("step")
            raise RuntimeError("the game is over: call reset() before step()")
        self._action[0, 0] = check_action(action, self._seat.episodes.settings.rules.war_cards)
        self._seat.step(self._action, self._step)
        observation, info = self._outputs()
        terminated, truncated = endings(self._result)
        return observation, self._step.rewards.item(), terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The distinct choices, for MaskablePPO."""
        self._seat.episodes.require_reset("action_masks")
        return self._step.masks.flatten().astype(np.bool_)

    def deal_key(self) -> int:
        """The key that determines all the randomness of this game. A repeated deal repeats it."""
        return int(self._seat.episodes.deal_keys()[0])

    def render(self) -> Any:
        """The table as text or a picture, by `render_mode`."""
        return render_one(self._seat.episodes, self.render_mode)

    def _reseed_from_np_random(self) -> None:
        if self._seat.episodes.seeded:
            self._seat.seed(self._seat.episodes.all_rows, [self._draw_seed()])

    def _outputs(self) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Copy the latest step out of its arrays, which the next step overwrites."""
        step = self._step
        (battles,), (wars,), (winner,), (seat,), (self._result,) = step.facts.tolist()
        if self.render_mode == "human":
            self.render()
        info = new_info(step.masks.flatten(), step.in_war.item(), seat, battles, wars, winner)
        return step.observations.flatten(), info
