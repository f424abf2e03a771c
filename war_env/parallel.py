"""The PettingZoo Parallel environment."""

from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from war_env._support.actions import check_action
from war_env._support.checks import InputError, whole_number
from war_env._support.seeds import as_seed, deal_stream
from war_env.engine.record import Result
from war_env.episodes import Episodes
from war_env.rendering import RENDER_FPS, render_one
from war_env.rules import Rules
from war_env.settings import RENDER_MODES, Settings
from war_env.snapshot import state_size, state_vector

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Any]]

_PLAYING, _UNFINISHED = Result.PLAYING.value, Result.UNFINISHED.value


class WarParallelEnv(ParallelEnv):  # type: ignore[misc]
    """War, with all players choosing at once. docs/environment.md lists the keywords."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "war_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "is_parallelizable": True,
    }

    def __init__(
        self, rules: Rules | str = "choose", *, max_cycles: int | None = None, **keywords: Any
    ) -> None:
        settings = Settings.from_keywords(rules, keywords, "max_cycles")
        self.rules = settings.rules
        self.render_mode = settings.render_mode
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self.observation_names = settings.observation_names
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.agents: list[str] = []
        self.observation_spaces = {
            name: settings.observation_space() for name in self.possible_agents
        }
        self.action_spaces = {name: settings.action_space() for name in self.possible_agents}
        self.state_space = gymnasium.spaces.Box(0, 1, (state_size(self.rules),), np.float32)
        self._seats = {name: seat for seat, name in enumerate(self.possible_agents)}
        self._episodes = Episodes(settings, 1, self.rules.players)
        self._step = self._episodes.new_step()
        self._actions = np.zeros((1, self.rules.players), np.int64)
        self._cycles = 0

    def observation_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Deal the next game, or start from `options["hands"]`."""
        episodes = self._episodes
        hands = episodes.read_hands(options)
        if seed is not None or not episodes.seeded:
            episodes.seed(episodes.all_rows, [deal_stream(as_seed(seed))])
        episodes.deal(episodes.all_rows, self._step, hands)
        self.agents = list(self._seats)
        self._cycles = 0
        observations, infos, _ = self._hand_out()
        return observations, infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Flip. Players who are not fighting may be left out of `actions`."""
        if not self.agents:
            self._episodes.require_reset("step")
            return {}, {}, {}, {}, {}
        if not hasattr(actions, "keys"):
            raise TypeError(f"actions must be a dict from players' names to slots, not {actions!r}")
        if not actions.keys() <= self._seats.keys():
            stranger = next(name for name in actions if name not in self._seats)
            raise InputError(f"no player is named {stranger!r}; they are {', '.join(self._seats)}")
        for name in self._seats:
            self._choose(name, actions.get(name))
        return self._flip()

    def state(self) -> NDArray[np.float32]:
        """All the cards, hidden ones included."""
        self._episodes.require_reset("state")
        return state_vector(self._episodes.snapshot(), self.rules)

    def render(self) -> Any:
        return render_one(self._episodes)

    def close(self) -> None:
        """There is nothing to release."""

    def _choose(self, name: str, action: Any) -> None:
        """Check one player's action, and keep it for `_flip`."""
        seat = self._seats[name]
        if action is not None:
            self._actions[0, seat] = check_action(action, self.rules.war_cards, f"{name}'s action")
        elif self._step.in_war[0, seat]:
            raise InputError(f"{name} is fighting this war, but its action is missing")

    def _flip(
        self,
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        self._episodes.advance(self._episodes.all_rows, self._actions, self._step)
        self._cycles += 1
        observations, infos, result = self._hand_out()
        out_of_steps = self.max_cycles is not None and self._cycles >= self.max_cycles
        truncated = result == _UNFINISHED or (result == _PLAYING and out_of_steps)
        terminated = result != _PLAYING and not truncated
        if terminated or truncated:
            self.agents = []
        names = self._seats
        rewards = dict(zip(names, self._step.rewards.tolist()[0], strict=True))
        return (
            observations,
            rewards,
            dict.fromkeys(names, terminated),
            dict.fromkeys(names, truncated),
            infos,
        )

    def _hand_out(self) -> tuple[Observations, Infos, int]:
        """Copy the latest step out of its arrays, which the next step overwrites."""
        step = self._step
        seen, masks, in_war = step.observations.copy(), step.masks.copy(), step.in_war.tolist()[0]
        (battles,), (wars,), (winner,), _, (result,) = step.facts.tolist()
        observations, infos = {}, {}
        for name, seat in self._seats.items():
            observations[name] = seen[0, seat]
            infos[name] = {
                "action_mask": masks[0, seat],
                "in_war": in_war[seat],
                "seat": seat,
                "battles": battles,
                "wars": wars,
                "winner": winner,
            }
        if self.render_mode == "human":
            self.render()
        return observations, infos, result
