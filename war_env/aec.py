"""The PettingZoo AEC environment: the same game, with the choices collected one by one."""

from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from war_env.parallel import Observations, WarParallelEnv
from war_env.rules import Rules


class WarAECEnv(AECEnv):  # type: ignore[misc]
    """Players choose in seat order. Nothing changes, or shows, until the last one has chosen."""

    metadata: ClassVar[dict[str, Any]] = WarParallelEnv.metadata

    def __init__(self, rules: Rules | str = "choose", **keywords: Any) -> None:
        super().__init__()
        self._game = game = WarParallelEnv(rules, **keywords)
        self.rules = game.rules
        self.render_mode = game.render_mode
        self.observation_names = game.observation_names
        self.possible_agents = game.possible_agents
        self.observation_spaces = game.observation_spaces
        self.action_spaces = game.action_spaces
        self.state_space = game.state_space
        self.agents: list[str] = []
        self.agent_selection = self.possible_agents[0]
        self._observations: Observations = {}
        self._turn = 0

    @property
    def max_cycles(self) -> int | None:
        return self._game.max_cycles

    @max_cycles.setter
    def max_cycles(self, limit: int | None) -> None:
        self._game.max_cycles = limit

    def observation_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._observations, self.infos = self._game.reset(seed, options)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._turn = 0
        self.agent_selection = self.agents[0]
        self._skip_agent_selection = None

    def observe(self, agent: str) -> NDArray[np.float32]:
        self._game._episodes.require_reset("observe")
        return self._observations[agent]

    def step(self, action: Any) -> None:
        if not self.agents:
            self._game._episodes.require_reset("step")
            raise RuntimeError("the game is over: call reset() before step()")
        if not self._game.agents:
            self._was_dead_step(action)
            return
        self._game._choose(self.agent_selection, action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._turn = (self._turn + 1) % len(self.agents)
        if self._turn == 0:
            played = self._game._flip()
            self._observations, self.rewards, self.terminations, self.truncations = played[:4]
            self.infos = played[4]
            self._cumulative_rewards = self.rewards.copy()
        elif self._turn == 1:
            self.rewards = dict.fromkeys(self.agents, 0.0)
        self.agent_selection = self.agents[self._turn]

    def state(self) -> NDArray[np.float32]:
        """All the cards, hidden ones included."""
        return self._game.state()

    def render(self) -> Any:
        return self._game.render()

    def close(self) -> None:
        """There is nothing to release."""


class OrderChecks(OrderEnforcingWrapper):  # type: ignore[misc]
    """PettingZoo's wrapper, with a short way to what every step reads.

    Its own way, through `__getattr__`, takes longer than playing the step.
    """

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    @property
    def agents(self) -> Any:
        return self.env.agents if self._has_reset else self.__getattr__("agents")

    @property
    def agent_selection(self) -> Any:
        return self.env.agent_selection if self._has_reset else self.__getattr__("agent_selection")

    def __str__(self) -> str:
        return str(self.env)
