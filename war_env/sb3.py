"""A Stable-Baselines3 `VecEnv` on the batched engine. It needs the extra `train`."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from war_env.agent import Agent, Strategy
from war_env.batch import BatchEnv
from war_env.episodes import Info, new_info
from war_env.hands.packing import check_hands
from war_env.interface import WithSettings
from war_env.manual import with_manual
from war_env.rules import Rules
from war_env.settings import Keywords, Settings
from war_env.support.actions import check_actions
from war_env.support.checks import InputError, whole_number
from war_env.support.extras import require
from war_env.vector_env import WarVectorEnv

__all__ = ["WarVecEnv"]

_VecEnv: Any = require("stable_baselines3.common.vec_env", "train").VecEnv
_OWN_KEYWORDS = ("opponent", "seat", "self_play", "workers")
_READ_ONLY = {"rules", "settings", *_OWN_KEYWORDS, *Keywords.__annotations__} - {"render_mode"}
_INFO_KEYS = tuple(new_info(*[None] * 6))


@with_manual
class WarVecEnv(WithSettings, _VecEnv):  # type: ignore[misc]
    """War for Stable-Baselines3: a `VecEnv` that steps all its games in one compiled call.

    Args:
        num_envs: The seats that the learner fills, each in a game of its own.
        opponent: An agent or a plain function for the other seats; None chooses at random.
        seat: The learner's seat; None draws it at each deal.
        self_play: Fill all the seats of `num_envs / players` games instead, with no opponent.
            Env `game * players + seat` is then that seat of that game.
        workers: The threads that share a step; None for every core. Results do not depend on it.
    """

    def __init__(
        self,
        num_envs: int,
        rules: Rules | str = "choose",
        *,
        opponent: Agent | Strategy | None = None,
        seat: int | None = None,
        self_play: bool = False,
        workers: int | None = 1,
        **keywords: Unpack[Keywords],
    ) -> None:
        players = Settings.from_keywords(rules, keywords, *_OWN_KEYWORDS).rules.players
        num_envs = whole_number("num_envs", num_envs, 1)
        self._games: BatchEnv | WarVectorEnv
        if not self_play:
            mode = AutoresetMode.SAME_STEP
            self._games = WarVectorEnv(
                num_envs,
                rules,
                opponent=opponent,
                seat=seat,
                autoreset_mode=mode,
                workers=workers,
                **keywords,
            )
        elif opponent is not None or seat is not None:
            raise InputError(
                "with self_play the learner fills every seat: give no opponent or seat"
            )
        elif num_envs % players:
            raise InputError(f"with self_play, num_envs must be a multiple of players={players}")
        else:
            self._games = BatchEnv(num_envs // players, rules, workers=workers, **keywords)
        self.render_mode = self._games.render_mode
        self._masks = np.ones((num_envs, self.rules.war_cards), np.int8)
        spaces = self._games.single_observation_space, self._games.single_action_space
        super().__init__(num_envs, *spaces)
        self.metadata = dict(WarVectorEnv.metadata, autoreset_mode=AutoresetMode.SAME_STEP)

    @property
    def settings(self) -> Settings:
        return self._games.settings

    def set_opponent(self, opponent: Agent | Strategy | None) -> None:
        """Play against this `opponent` in each game from its next deal on."""
        if isinstance(self._games, BatchEnv):
            raise InputError("a self_play env has no opponent; make one without self_play")
        self._games.set_opponent(opponent)

    def action_masks(self) -> NDArray[np.bool_]:
        """The distinct choices, [num_envs, war_cards]."""
        return self._masks.astype(np.bool_)

    def reset(self) -> NDArray[np.float32]:
        """Deal every game, using the values from `seed()` and `set_options()`."""
        given = [options.get("hands") for options in self._options]
        hands = [None if each is None else check_hands(each, self.rules.players) for each in given]
        if any(other != hands[0] for other in hands):
            raise InputError("all envs of a WarVecEnv take the same options")
        observations, info = self._games.reset(seed=self._seeds[0], options={"hands": hands[0]})
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._split(info)
        self._masks = self._by_env(info["action_mask"])
        return self._by_env(observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        """Take `actions`, [num_envs], for `step_wait`."""
        self._actions = check_actions(actions, (self.num_envs,), self.rules.war_cards)

    def step_wait(self) -> tuple[NDArray[np.float32], NDArray[np.float32], Any, list[Info]]:
        """Step with the actions from `step_async`."""
        self_play = isinstance(self._games, BatchEnv)
        actions = self._actions.reshape(-1, self.rules.players) if self_play else self._actions
        observations, rewards, terminated, truncated, info = self._games.step(actions)
        done, timed_out = self._by_env(terminated | truncated), self._by_env(truncated)
        self._masks = self._by_env(info["action_mask"])
        infos = self._split(info)
        ended = np.flatnonzero(done)
        if len(ended):
            # As in SB3's own envs, `infos` describes the ended game, and `reset_infos` the next.
            last, first = (self._split(part, ended) for part in self._final_and_reset_info(info))
            final = self._by_env(info["final_obs"])
            for env, last_info, first_info in zip(ended.tolist(), last, first, strict=True):
                infos[env] = last_info | {"terminal_observation": final[env]}
                self.reset_infos[env] = first_info
        for env_info, flag in zip(infos, timed_out.tolist(), strict=True):
            env_info["TimeLimit.truncated"] = flag
        return self._by_env(observations), self._by_env(rewards).astype(np.float32), done, infos

    def close(self) -> None:
        """There is nothing to release."""

    def render(self, mode: str | None = None) -> Any:
        """All the games as one text or picture, by `render_mode`; `mode` is as in any `VecEnv`."""
        if self.render_mode != "ansi" or mode not in (None, "ansi"):
            return super().render(mode)
        return "\n\n".join(self._render_games() or ())

    def get_images(self) -> Sequence[Any]:
        """Each env's rendered frame."""
        frames = self._render_games() or (None,)
        return [frames[env * len(frames) // self.num_envs] for env in range(self.num_envs)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """The attribute `attr_name`, which the envs share, for each of `indices`."""
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Give `attr_name` this `value`; `indices` must be all. Most keywords cannot change."""
        self._require_all(indices)
        if attr_name == "opponent":
            self.set_opponent(value)
        elif attr_name in _READ_ONLY:
            raise InputError(f"{attr_name} cannot change; make a new WarVecEnv")
        else:
            setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any
    ) -> list[Any]:
        """Call `method_name` once with the arguments, and give a result for each of `indices`."""
        if method_name in ("action_masks", "render"):
            each = self.get_images() if method_name == "render" else self.action_masks()
            return [each[env] for env in self._get_indices(indices)]
        self._require_all(indices)
        return [getattr(self, method_name)(*arguments, **keywords)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """False for each of `indices`: no env is inside a `wrapper_class`."""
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

    def _split(self, info: Info, envs: Any = slice(None)) -> list[Info]:
        """Split a dict of arrays into one info for each of `envs`."""
        masks, *numbers = (self._by_env(info[key])[envs] for key in _INFO_KEYS)
        return list(map(new_info, masks, *(column.tolist() for column in numbers)))

    def _final_and_reset_info(self, info: Info) -> tuple[Info, Info]:
        """Split a step's info into the ended games' final info and the new games' reset info."""
        if not isinstance(self._games, BatchEnv):
            return info["final_info"], info
        no_choice = np.zeros_like(info["action_mask"])
        no_choice[..., 0] = 1
        battles, wars = self._games.counts()
        return (
            info | {"action_mask": no_choice, "in_war": np.zeros_like(info["in_war"])},
            info | {"battles": battles, "wars": wars, "winner": np.full_like(wars, -1)},
        )

    def _render_games(self) -> tuple[Any, ...] | None:
        self._games.render_mode = self.render_mode
        return self._games.render()
