"""All seats of many games, stepped as arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from war_env._support.actions import check_actions
from war_env._support.checks import whole_number
from war_env._support.seeds import as_seed, deal_stream
from war_env.episodes import Episodes, Step
from war_env.rendering import render_all
from war_env.rules import Rules
from war_env.settings import Settings

Info = dict[str, NDArray[Any]]


class BatchEnv:
    """Many games at once. A game that ends is dealt again in the same step.

    Observations are [games, seats, size], actions and rewards [games, seats], and `terminated`
    and `truncated` [games]. In `info`, `action_mask`, `in_war` and `seat` go with the returned
    observations. `battles`, `wars`, `winner` and `final_obs` tell of the game that the step
    played, even if it ended.
    """

    def __init__(self, num_games: int, rules: Rules | str = "choose", **keywords: Any) -> None:
        settings = Settings.from_keywords(rules, keywords)
        self.num_games = whole_number("num_games", num_games, 1)
        self.rules = settings.rules
        self.render_mode = settings.render_mode
        self.observation_names = settings.observation_names
        self.single_observation_space = settings.observation_space()
        self.single_action_space = settings.action_space()
        self._episodes = Episodes(settings, self.num_games, self.rules.players, name="num_games")

    @property
    def unwrapped(self) -> "BatchEnv":
        return self

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], Info]:
        """Deal every game, or start them all from `options["hands"]`.

        Game 0 is the one that a PettingZoo env plays with this seed.
        """
        episodes = self._episodes
        hands = episodes.read_hands(options)
        if seed is not None or not episodes.seeded:
            seed = as_seed(seed)
            episodes.seed(episodes.all_rows, (deal_stream(seed, i) for i in range(self.num_games)))
        step = episodes.new_step()
        episodes.deal(episodes.all_rows, step, hands)
        return step.observations, self._finish(step, step.game_info(), step.observations.copy())

    def step(
        self, actions: ArrayLike
    ) -> tuple[
        NDArray[np.float32], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info
    ]:
        episodes = self._episodes
        episodes.require_reset("step")
        slots = check_actions(actions, (self.num_games, self.rules.players), self.rules.war_cards)
        played = episodes.new_step()
        episodes.advance(episodes.all_rows, slots, played)
        terminated, truncated = played.endings()
        now = played.copy()
        episodes.deal(np.flatnonzero(terminated | truncated), now)
        info = self._finish(now, played.game_info(), played.observations)
        return now.observations, played.rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """A text or a picture for each game."""
        return render_all(self._episodes)

    def close(self) -> None:
        """There is nothing to release."""

    def _finish(self, now: Step, game_info: Info, final: NDArray[np.float32]) -> Info:
        if self.render_mode == "human":
            self.render()
        seats = np.tile(np.arange(self.rules.players), (self.num_games, 1))
        own = {"action_mask": now.masks, "in_war": now.in_war, "seat": seats}
        return {**own, **game_info, "final_obs": final}
