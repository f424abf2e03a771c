"""A pipeline's small envs. They have War's settings, so that code written for War runs."""

import random
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from war_env import Rules
from war_env.interface import WithSettings
from war_env.settings import Settings
from war_env.support.actions import check_action
from war_env.support.checks import known_keywords
from war_experiments.audits.envs import gymnasium_env, ledger
from war_experiments.audits.envs.episodes import Step
from war_experiments.audits.envs.single_agent import ACTIONS, SIZE, new_runner, war_layout
from war_experiments.audits.pipelines.trials import BY_NAME, END_PROBABILITY, STEP_REWARD

_RANKS, _ACE = range(2, 15), 14
_SCALES = (1, 0.5, 1, 0.5)
"""The scale of each slot's float. With equal scales, a policy would pick much the same slot with or
without normalisation, and a mismatch between training and evaluation would not show."""


class Cards:
    """Each step shows four new cards, and ends the episode with `END_PROBABILITY`.

    The reward is `STEP_REWARD`. With `reward_by_rank`, it is how far the chosen card is above the
    mean of the four.
    """

    def __init__(self, reward_by_rank: bool) -> None:
        self._reward_by_rank = reward_by_rank
        self._deal_rng: random.Random | None = None
        self._episode_rng = random.Random(0)
        self._ranks: list[int] = []
        self._unplayed_deal: int | None = None
        self._is_over = True

    def reset(self, seed: int | None) -> None:
        if seed is not None or self._deal_rng is None:
            self._deal_rng = random.Random(seed)
        self._unplayed_deal = self._deal_rng.getrandbits(64)
        self._episode_rng.seed(self._unplayed_deal)
        self._ranks, self._is_over = self._episode_rng.choices(_RANKS, k=ACTIONS), False

    def observe(self, player: int) -> NDArray[np.float32]:
        shown = [rank / _ACE * scale for rank, scale in zip(self._ranks, _SCALES, strict=True)]
        return np.array([0] * (SIZE - ACTIONS) + shown, np.float32)

    def act(self, player: int, action: Any) -> Step:
        if self._is_over:
            raise RuntimeError("no episode is under way: call reset() before step()")
        above_mean = self._ranks[check_action(action, ACTIONS)] - sum(self._ranks) / ACTIONS
        if self._unplayed_deal is not None:
            ledger.log_deal(self, self._unplayed_deal)
            self._unplayed_deal = None
        self._is_over = self._episode_rng.random() < END_PROBABILITY
        self._ranks = self._episode_rng.choices(_RANKS, k=ACTIONS)
        return Step("cards", above_mean / len(_RANKS) if self._reward_by_rank else STEP_REWARD)

    def is_over(self) -> bool:
        return self._is_over


class WarEnv(WithSettings, gymnasium_env.DecoyEnv):
    """Named like War's env: by that name, `model_agent` knows that observations are unchanged."""

    def __init__(self, trial: str, render_mode: str | None = None) -> None:
        layout = war_layout(gymnasium.spaces)
        if trial in BY_NAME:
            super().__init__(Cards(BY_NAME[trial].kind == "ranks"), layout, render_mode)
        else:
            super().__init__(new_runner([layout], "Gymnasium"), layout, render_mode)

    @property
    def settings(self) -> Settings:
        return Settings(Rules(), observation_level="peek", reward_type="win", peek_rate=0.0)


def make_env(trial: str, **keywords: Any) -> WarEnv:
    known_keywords(keywords, ["render_mode"])
    return WarEnv(trial, **keywords)


def make_vector_env(num_envs: int = 1, **keywords: Any) -> Any:
    """Takes the keywords of War's own vector env."""
    return gymnasium_env.make_vector(num_envs, make_env, **keywords)
