"""All seats of many games, stepped as arrays."""

import functools
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from war_env.episodes import Episodes, Info, Step, new_info
from war_env.interface import WithSettings, no_concurrent_calls
from war_env.kernels.for_envs import SEAT
from war_env.manual import with_manual
from war_env.rendering import render_all
from war_env.rules import Rules
from war_env.settings import Keywords, Settings
from war_env.support.actions import check_actions
from war_env.support.checks import whole_number
from war_env.support.seeds import as_seed, deal_stream


@with_manual
class BatchEnv(WithSettings):
    """All seats of many games, as arrays. A game that ends is dealt again in the same step.

    Observations are [games, seats, size], actions and rewards [games, seats], and `terminated`
    and `truncated` [games]. In `info`, `action_mask`, `in_war` and `seat` go with the returned
    observations. `battles`, `wars`, `winner` and `final_obs` describe the game that the step
    played, even if it ended. The spaces below are for one seat.

    Args:
        num_games: The games that are played side by side.
        workers: The threads that share a step; None for every core. Results do not depend on it.
    """

    def __init__(
        self,
        num_games: int,
        rules: Rules | str = "choose",
        *,
        workers: int | None = 1,
        **keywords: Unpack[Keywords],
    ) -> None:
        settings = Settings.from_keywords(rules, keywords, "workers")
        self.num_games = whole_number("num_games", num_games, 1)
        self.render_mode = settings.render_mode
        self.single_observation_space = settings.observation_space()
        self.single_action_space = settings.action_space()
        self._episodes = Episodes(
            settings, self.num_games, settings.rules.players, name="num_games", workers=workers
        )

    @property
    def settings(self) -> Settings:
        return self._episodes.settings

    @property
    def unwrapped(self) -> "BatchEnv":
        """This env itself."""
        return self

    @no_concurrent_calls
    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], Info]:
        """Deal every game, or start them all from `options["hands"]`.

        Game 0 matches the game that a PettingZoo env plays with the same `seed`.
        """
        episodes = self._episodes
        hands = episodes.read_hands(options)
        if seed is not None or not episodes.seeded:
            seed = as_seed(seed)
            episodes.seed(episodes.all_rows, (deal_stream(seed, i) for i in range(self.num_games)))
        step = episodes.new_step()
        episodes.deal(episodes.all_rows, step, hands)
        return step.observations.copy(), self._render_and_info(step)

    @no_concurrent_calls
    def step(
        self, actions: ArrayLike
    ) -> tuple[
        NDArray[np.float32], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info
    ]:
        """Flip the slot in `actions`, [games, seats], for each fighter."""
        episodes = self._episodes
        episodes.require_reset("step")
        slots = check_actions(actions, (self.num_games, self.rules.players), self.rules.war_cards)
        played, observations = episodes.advance_and_deal(slots)
        return observations, played.rewards, *played.endings(), self._render_and_info(played)

    def counts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The battles and the wars so far in each current game."""
        games = self._episodes.records["game"]
        return games["battles"].astype(np.int64), games["wars"].astype(np.int64)

    def render(self) -> tuple[Any, ...] | None:
        """A text or a picture for each game."""
        return render_all(self._episodes, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    @functools.cached_property
    def _seats(self) -> NDArray[np.int64]:
        return np.tile(np.arange(self.rules.players), (self.num_games, 1))

    def _render_and_info(self, step: Step) -> Info:
        if self.render_mode == "human":
            self.render()
        info = new_info(step.masks, step.in_war, self._seats.copy(), *step.facts[:SEAT])
        return info | {"final_obs": step.observations}
