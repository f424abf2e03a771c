"""The native Gymnasium vector environment: one seat of many games."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from war_env.agent import Agent, Strategy
from war_env.episodes import Info, Step
from war_env.gym_env import WarEnv
from war_env.hands.packing import NO_HANDS
from war_env.interface import WithNpRandom, WithSettings, no_concurrent_calls
from war_env.manual import with_manual
from war_env.one_seat import OneSeat
from war_env.rendering import render_all
from war_env.rules import Rules
from war_env.settings import Keywords, Settings
from war_env.support.actions import check_actions
from war_env.support.checks import InputError, one_of, whole_number
from war_env.support.seeds import as_seed


@with_manual
class WarVectorEnv(WithSettings, WithNpRandom, VectorEnv[NDArray[np.float32], Any, NDArray[Any]]):
    """One seat of many games, as `gymnasium.make_vec("war_env/War-v0", num_envs)` gives it.

    It plays the same games as separate `WarEnv`s, in one compiled call for each step. The spaces
    below are for one env.

    Args:
        num_envs: The games that are played side by side.
        opponent: An agent or a plain function for the other seats; None chooses at random.
        seat: The learner's seat; None draws it at each deal.
        autoreset_mode: When a game that ended is dealt again: "NextStep", "SameStep" or
            "Disabled".
        max_episode_steps: The steps after which a game is truncated; None for no limit.
        workers: The threads that share a step; None for every core. Results do not depend on it.
    """

    _most_steps: int | None = None
    metadata = {**WarEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | str = "choose",
        *,
        opponent: Agent | Strategy | None = None,
        seat: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        workers: int | None = 1,
        **keywords: Unpack[Keywords],
    ) -> None:
        named = ("opponent", "seat", "autoreset_mode", "max_episode_steps", "workers")
        settings = Settings.from_keywords(rules, keywords, *named)
        if not isinstance(autoreset_mode, AutoresetMode):
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, names))
        self.num_envs = whole_number("num_envs", num_envs, 1)
        self._seat = OneSeat(settings, self.num_envs, opponent, seat, workers)
        if max_episode_steps not in (None, -1):  # To Gymnasium, -1 is no limit too.
            self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1)
            self._steps = np.zeros(self.num_envs, np.int64)
        self.autoreset_mode = autoreset_mode
        self.metadata = {**self.metadata, "autoreset_mode": autoreset_mode}
        self.render_mode = settings.render_mode
        self.single_observation_space = settings.observation_space()
        self.single_action_space = settings.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._latest = self._seat.episodes.new_step()

    @property
    def settings(self) -> Settings:
        return self._seat.episodes.settings

    def set_opponent(self, opponent: Agent | Strategy | None) -> None:
        """Play against this `opponent` in each game from its next deal on."""
        self._seat.set_opponent(opponent)

    @no_concurrent_calls
    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[NDArray[np.float32], Info]:
        """Deal every game, or those in `options["reset_mask"]`. Env `i` gets `seed + i`."""
        episodes = self._seat.episodes
        hands = episodes.read_hands(options)
        chosen = self._read_reset_mask(options)
        seeds = self._read_seeds(seed)
        seeded = {
            row: given for row, given in enumerate(seeds) if chosen[row] and given is not None
        }
        if seeded:
            self._seat.seed(np.array(list(seeded)), list(seeded.values()))
        step = self._latest.copy()
        self._deal(np.flatnonzero(chosen), step, hands)
        return self._outputs(step, chosen)

    @no_concurrent_calls
    def step(
        self, actions: Any
    ) -> tuple[
        NDArray[np.float32], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info
    ]:
        """Flip the slot in `actions`, [num_envs], in each game."""
        episodes = self._seat.episodes
        episodes.require_reset("step")
        slots = check_actions(actions, (self.num_envs,), self.rules.war_cards)
        if self.autoreset_mode == AutoresetMode.DISABLED and not episodes.records["live"].all():
            raise RuntimeError(
                "a game is over and autoreset is disabled: "
                "call reset(options={'reset_mask': terminated | truncated}) before step()"
            )
        stepping = episodes.records["live"].copy() if self._most_steps else True
        played = episodes.new_step()
        self._seat.step(slots.reshape(-1, 1), played)
        terminated, truncated = played.endings()
        if self._most_steps:
            self._steps[:] = (self._steps + 1) * stepping
            truncated |= self._steps >= self._most_steps
            episodes.records["live"][truncated] = False

        current, final = played, {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            over = terminated | truncated
            if over.any():
                current, final = played.copy(), _final_info(played, over)
                self._deal(np.flatnonzero(over), current)
        observations, info = self._outputs(current, np.ones(self.num_envs, np.bool_))
        return observations, played.rewards[:, 0], terminated, truncated, info | final

    def action_masks(self) -> NDArray[np.bool_]:
        """The distinct choices, [num_envs, war_cards]."""
        self._seat.episodes.require_reset("action_masks")
        return self._latest.masks[:, 0].astype(np.bool_)

    def deal_keys(self) -> NDArray[np.uint64]:
        """Each game's `WarEnv.deal_key`, [num_envs]."""
        return self._seat.episodes.deal_keys()

    def render(self) -> tuple[Any, ...] | None:
        """A text or a picture for each game, by `render_mode`."""
        return render_all(self._seat.episodes, self.render_mode)

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """For each env, its attribute `name`, or what that method returns for the arguments."""
        if name in ("reset", "step"):
            raise InputError(f"the envs {name} together, so use the vector env's own {name}()")
        found = getattr(self, f"single_{name}" if name.endswith("_space") else name)
        value = found(*arguments, **keywords) if callable(found) else found
        one_each = name in ("action_masks", "render") and value is not None
        return tuple(value) if one_each else (value,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """For each env, its attribute `name`."""
        return self.call(name)

    def _deal(
        self, rows: NDArray[np.int64], out: Step, hands: NDArray[np.uint16] = NO_HANDS
    ) -> None:
        self._seat.deal(rows, out, hands)
        if self._most_steps:
            self._steps[rows] = 0

    def _reseed_from_np_random(self) -> None:
        if self._seat.episodes.seeded:
            rows = self._seat.episodes.all_rows
            self._seat.seed(rows, [self._draw_seed() for _ in rows])

    def _outputs(self, step: Step, valid: NDArray[np.bool_]) -> tuple[NDArray[np.float32], Info]:
        # A partial reset returns the other rows again, so keep a copy that callers cannot change.
        self._latest = step.copy() if self.autoreset_mode == AutoresetMode.DISABLED else step
        if self.render_mode == "human":
            self.render()
        return step.observations[:, 0], _masked(step.first_role_info(), valid)

    def _read_reset_mask(self, options: Info | None) -> NDArray[np.bool_]:
        if options is None or options.get("reset_mask") is None:
            return np.ones(self.num_envs, np.bool_)
        mask = np.array(options["reset_mask"])
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise InputError(
                f"reset_mask must be a bool array of shape ({self.num_envs},), "
                f"not {mask.dtype} of shape {mask.shape}"
            )
        if not mask.all() and not self._seat.episodes.seeded:
            raise RuntimeError("the first reset() must deal every game, without a reset_mask")
        return mask

    def _read_seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """A seed for each env; None for an env that is not to be reseeded."""
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise InputError(f"seed lists {len(seed)} seeds for {self.num_envs} envs")
            seeds = [None if given is None else as_seed(given) for given in seed]
        elif seed is None:
            seeds = [None] * self.num_envs
        else:
            seed = as_seed(seed)
            super().reset(seed=seed)
            seeds = list(range(seed, seed + self.num_envs))
        if self._seat.episodes.seeded:
            return seeds
        return [self._draw_seed() if given is None else given for given in seeds]


def _masked(info: Info, valid: NDArray[np.bool_]) -> Info:
    """Add Gymnasium's `_key` arrays, which mark the envs for which a key is valid."""
    return info | {f"_{key}": valid for key in info}


def _final_info(played: Step, over: NDArray[np.bool_]) -> Info:
    final_obs = np.full(len(over), None, object)
    for row in np.flatnonzero(over).tolist():
        final_obs[row] = played.observations[row, 0]
    final_info = _masked(played.first_role_info(), over)
    return _masked({"final_obs": final_obs, "final_info": final_info}, over)
