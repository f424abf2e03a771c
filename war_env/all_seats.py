"""The base of both PettingZoo envs: all seats of one game, keyed by player name."""

import copy
from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeAlias, Unpack

import gymnasium
import numpy as np
from numpy.typing import NDArray

from war_env.episodes import Episodes, Info, endings, new_info
from war_env.interface import WithNpRandom, WithSettings
from war_env.rendering import RENDER_FPS, render_one
from war_env.rules import Rules
from war_env.settings import RENDER_MODES, Keywords, Settings
from war_env.snapshot import state_size, state_vector
from war_env.support.actions import check_action
from war_env.support.checks import InputError, whole_number
from war_env.support.seeds import as_seed, deal_stream

Observations: TypeAlias = dict[str, NDArray[np.float32]]
Infos: TypeAlias = dict[str, Info]
StepResult: TypeAlias = tuple[
    Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos
]


class AllSeats(WithSettings, WithNpRandom):
    metadata: ClassVar[dict[str, Any]] = {
        "name": "war_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "is_parallelizable": True,
    }
    max_cycles: int | None = None

    def __init__(
        self, rules: Rules | str, max_cycles: int | None, **keywords: Unpack[Keywords]
    ) -> None:
        settings = Settings.from_keywords(rules, keywords, "max_cycles")
        players = settings.rules.players
        self.render_mode = settings.render_mode
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self.possible_agents = names = [f"player_{seat}" for seat in range(players)]
        self.agents: list[str] = []
        self.observation_spaces = {name: settings.observation_space() for name in names}
        self.action_spaces = {name: settings.action_space() for name in names}
        self.state_space = gymnasium.spaces.Box(0, 1, (state_size(settings.rules),), np.float32)
        self._seats = {name: seat for seat, name in enumerate(names)}
        self._episodes = Episodes(settings, 1, players)
        self._step = self._episodes.new_step()
        self._actions = np.zeros((1, players), np.int64)
        self._cycles = 0
        self._stepped = self._unused_clone = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_game" in state:  # Format 1's AEC env held a Parallel env.
            state = vars(state.pop("_game")) | state
        self.__dict__.update(state)
        if "_stepped" not in state:
            self._stepped = bool(self._cycles or self._episodes.records["deals"][0] > 1)
        # SuperSuit pickles an env and resets each clone without a seed. If that is a clone's first
        # call, and it has not stepped since seeding, it draws a new seed so that the clones differ.
        self._unused_clone = not self._stepped

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        clone = memo[id(self)] = object.__new__(type(self))
        vars(clone).update(copy.deepcopy(vars(self), memo))
        return clone

    @property
    def settings(self) -> Settings:
        return self._episodes.settings

    def observation_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        """The space of the observations of the player named `agent`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        """The space of the actions of the player named `agent`."""
        return self.action_spaces[agent]

    def state(self) -> NDArray[np.float32]:
        """All the cards, hidden ones included."""
        self._episodes.require_reset("state")
        self._unused_clone = False
        return state_vector(self._episodes.snapshot(), self.rules)

    def render(self) -> Any:
        """The table as text or a picture, by `render_mode`."""
        self._unused_clone = False
        return render_one(self._episodes, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _deal(
        self, seed: int | None, options: Mapping[str, Any] | None
    ) -> tuple[Observations, Infos]:
        episodes = self._episodes
        hands = episodes.read_hands(options)
        if seed is not None or self._unused_clone or not (episodes.seeded or self._np_random):
            self._np_random, self._np_random_seed = None, as_seed(seed)
            self._stepped = False
            episodes.seed(episodes.all_rows, [deal_stream(self._np_random_seed)])
        elif not episodes.seeded:
            episodes.seed(episodes.all_rows, [deal_stream(self._draw_seed())])
        episodes.deal(episodes.all_rows, self._step, hands)
        self.agents = list(self._seats)
        self._cycles, self._unused_clone = 0, False
        observations, *_, infos = self._outputs()
        return observations, infos

    def _reseed_from_np_random(self) -> None:
        self._unused_clone = False
        if self._episodes.seeded:
            self._episodes.seed(self._episodes.all_rows, [deal_stream(self._draw_seed())])

    def _choose(self, name: str, action: Any) -> None:
        """Check one player's action, and keep it for `_flip`."""
        seat, slots = self._seats[name], self._episodes.settings.rules.war_cards
        if type(action) is int and 0 <= action < slots:  # Fast path for the usual case.
            self._actions[0, seat] = action
        elif action is not None:
            self._actions[0, seat] = check_action(action, slots, f"{name}'s action")
        elif self._step.in_war[0, seat]:
            raise InputError(f"{name} is fighting this war, but its action is missing")
        self._stepped, self._unused_clone = True, False

    def _flip(self) -> StepResult:
        self._episodes.advance(self._episodes.all_rows, self._actions, self._step)
        self._cycles += 1
        return self._outputs()

    def _outputs(self) -> StepResult:
        """Copy the latest step out of its arrays, which the next step overwrites."""
        seen, masks, in_war, rewards, facts = self._step
        seen, masks = seen.copy(), masks.copy()
        battles, wars, winner, _, result = facts.ravel().tolist()
        terminated, truncated = endings(result)
        if self.max_cycles is not None and self._cycles >= self.max_cycles:
            truncated = not terminated
        observations, reward_of, terminations, truncations, infos = {}, {}, {}, {}, {}
        for name, seat in self._seats.items():
            observations[name], reward_of[name] = seen[0, seat], rewards.item(seat)
            terminations[name], truncations[name] = terminated, truncated
            infos[name] = new_info(masks[0, seat], in_war.item(seat), seat, battles, wars, winner)
        if self.render_mode == "human":
            self.render()
        return observations, reward_of, terminations, truncations, infos
