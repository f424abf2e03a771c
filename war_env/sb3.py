"""A Stable-Baselines3 `VecEnv` on the batched engine. It needs the extra `train`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from war_env._support.actions import check_actions
from war_env._support.checks import InputError, whole_number
from war_env._support.extras import require
from war_env.agent import Agent, Strategy
from war_env.batch import BatchEnv
from war_env.rules import Rules
from war_env.settings import Settings
from war_env.vector_env import WarVectorEnv

__all__ = ["WarVecEnv"]

_VecEnv: Any = require("stable_baselines3.common.vec_env", "train").VecEnv
_OWN_KEYWORDS = ("opponent", "seat", "self_play")
_INFO_KEYS = ("action_mask", "in_war", "seat", "battles", "wars", "winner")


class WarVecEnv(_VecEnv):  # type: ignore[misc]
    """`num_envs` seats, each in its own game against `opponent`.

    With `self_play`, they fill all the seats of `num_envs / players` games instead: env
    `game * players + seat`. The other keywords are those of every environment.
    """

    def __init__(
        self,
        num_envs: int,
        rules: Rules | str = "choose",
        *,
        opponent: Agent | Strategy | None = None,
        seat: int | None = None,
        self_play: bool = False,
        **keywords: Any,
    ) -> None:
        self.rules = Settings.from_keywords(rules, keywords, *_OWN_KEYWORDS).rules
        players, num_envs = self.rules.players, whole_number("num_envs", num_envs, 1)
        self._games: BatchEnv | WarVectorEnv
        if not self_play:
            mode = AutoresetMode.SAME_STEP
            self._games = WarVectorEnv(
                num_envs, rules, opponent=opponent, seat=seat, autoreset_mode=mode, **keywords
            )
        elif opponent is not None or seat is not None:
            raise InputError(
                "with self_play the learner fills every seat: give no opponent or seat"
            )
        elif num_envs % players:
            raise InputError(f"with self_play, num_envs must be a multiple of players={players}")
        else:
            self._games = BatchEnv(num_envs // players, rules, **keywords)
        self.render_mode = self._games.render_mode
        self.observation_names = self._games.observation_names
        self._masks = np.ones((num_envs, self.rules.war_cards), np.int8)
        spaces = self._games.single_observation_space, self._games.single_action_space
        super().__init__(num_envs, *spaces)
        self.metadata = dict(WarVectorEnv.metadata, autoreset_mode=AutoresetMode.SAME_STEP)

    def set_opponent(self, opponent: Agent | Strategy | None) -> None:
        """Play against this agent in each game from its next deal on."""
        if isinstance(self._games, BatchEnv):
            raise InputError("a self_play env has no opponent; make one without self_play")
        self._games.set_opponent(opponent)

    def action_masks(self) -> NDArray[np.bool_]:
        """The distinct choices, [num_envs, war_cards]."""
        return self._masks.astype(np.bool_)

    def reset(self) -> NDArray[np.float32]:
        if any(own is not self._options[0] and own != self._options[0] for own in self._options):
            raise InputError("all envs of a WarVecEnv take the same options")
        observations, info = self._games.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._split(info)
        self._masks = self._by_env(info["action_mask"])
        return self._by_env(observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = check_actions(actions, (self.num_envs,), self.rules.war_cards)

    def step_wait(
        self,
    ) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        self_play = isinstance(self._games, BatchEnv)
        actions = self._actions.reshape(-1, self.rules.players) if self_play else self._actions
        observations, rewards, terminated, truncated, info = self._games.step(actions)
        done, cut_short = self._by_env(terminated | truncated), self._by_env(truncated)
        self._masks = self._by_env(info["action_mask"])
        infos = self._split(info)
        for own, flag in zip(infos, cut_short.tolist(), strict=True):
            own["TimeLimit.truncated"] = flag
        for env in np.flatnonzero(done).tolist():
            # As in SB3's own envs, an ended game's info tells of that game and not of the next.
            infos[env]["terminal_observation"] = self._by_env(info["final_obs"])[env]
            for key in _INFO_KEYS if "final_info" in info else ():
                value = info["final_info"][key][env]
                infos[env][key] = value if value.ndim else value.item()
        return self._by_env(observations), self._by_env(rewards).astype(np.float32), done, infos

    def close(self) -> None:
        self._games.close()

    def get_images(self) -> Sequence[Any]:
        frames = self._games.render() or (None,)
        return [frames[env * len(frames) // self.num_envs] for env in range(self.num_envs)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self._require_all(indices)
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        self._require_all(indices)
        return [getattr(self, method_name)(*arguments, **keywords)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, indices: Any) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("the envs of a WarVecEnv share their settings, so change all or none")

    def _by_env(self, array: NDArray[Any]) -> NDArray[Any]:
        """From [games, ...] or, in self-play, [games, seats, ...] to [num_envs, ...]."""
        if not isinstance(self._games, BatchEnv):
            return array
        if array.ndim == 1:
            return array.repeat(self.rules.players)
        return array.reshape(self.num_envs, *array.shape[2:])

    def _split(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        masks, *numbers = (self._by_env(info[key]) for key in _INFO_KEYS)
        rows = zip(masks, *(column.tolist() for column in numbers), strict=True)
        return [dict(zip(_INFO_KEYS, row, strict=True)) for row in rows]
