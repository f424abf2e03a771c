"""The PettingZoo AEC environment: the same game, with the actions collected one at a time."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from war_env.all_seats import AllSeats, Observations
from war_env.interface import no_concurrent_calls
from war_env.manual import with_manual
from war_env.rules import Rules
from war_env.settings import Keywords


@with_manual
class WarAECEnv(AllSeats, AECEnv):  # type: ignore[misc]
    """War for PettingZoo's AEC API: `player_0`, `player_1` and so on choose in turn.

    The game and the observations do not change until the last player has chosen.

    Args:
        max_cycles: The rounds of turns after which a game is truncated; None for no limit.
    """

    def __init__(
        self,
        rules: Rules | str = "choose",
        *,
        max_cycles: int | None = None,
        **keywords: Unpack[Keywords],
    ) -> None:
        super().__init__(rules, max_cycles, **keywords)
        self.agent_selection = self.possible_agents[0]
        self._observations: Observations = {}
        self._turn = 0

    @no_concurrent_calls
    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deal the next game, or the first of a `seed`, or start from `options["hands"]`."""
        self._observations, self.infos = self._deal(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._turn = 0
        self.agent_selection = self.agents[0]
        self._skip_agent_selection = None

    def observe(self, agent: str) -> NDArray[np.float32]:
        """What the player named `agent` sees."""
        self._episodes.require_reset("observe")
        self._unused_clone = False
        return self._observations[agent]

    @no_concurrent_calls
    def step(self, action: Any) -> None:
        """Take the `action` of the player whose turn it is. Flip once all have chosen."""
        if not self.agents:
            self._episodes.require_reset("step")
            raise RuntimeError("the game is over: call reset() before step()")
        name = self.agent_selection
        if self.terminations[name] or self.truncations[name]:
            self._was_dead_step(action)
            return
        self._choose(name, action)
        self._cumulative_rewards[name] = 0.0
        self._turn = (self._turn + 1) % len(self.agents)
        if self._turn == 0:
            self._observations, self.rewards, self.terminations, self.truncations, self.infos = (
                self._flip()
            )
            self._cumulative_rewards = self.rewards.copy()
        elif self._turn == 1:
            self.rewards = dict.fromkeys(self.agents, 0.0)
        self.agent_selection = self.agents[self._turn]


class OrderChecks(OrderEnforcingWrapper):  # type: ignore[misc]
    """PettingZoo's wrapper, with direct access to the attributes that every step reads.

    The base class forwards them through `__getattr__`, which takes longer than the step itself.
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
