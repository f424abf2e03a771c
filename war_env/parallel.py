"""The PettingZoo Parallel environment."""

from collections.abc import Mapping
from typing import Any, Unpack

from pettingzoo import ParallelEnv

from war_env.all_seats import AllSeats, Infos, Observations, StepResult
from war_env.interface import no_concurrent_calls
from war_env.manual import with_manual
from war_env.rules import Rules
from war_env.settings import Keywords
from war_env.support.checks import InputError


@with_manual
class WarParallelEnv(AllSeats, ParallelEnv):  # type: ignore[misc]
    """War for PettingZoo's Parallel API: `player_0`, `player_1` and so on all choose at once.

    Args:
        max_cycles: The steps after which a game is truncated; None for no limit.
    """

    def __init__(
        self,
        rules: Rules | str = "choose",
        *,
        max_cycles: int | None = None,
        **keywords: Unpack[Keywords],
    ) -> None:
        super().__init__(rules, max_cycles, **keywords)

    @no_concurrent_calls
    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Deal the next game, or the first of a `seed`, or start from `options["hands"]`."""
        return self._deal(seed, options)

    @no_concurrent_calls
    def step(self, actions: Mapping[str, Any]) -> StepResult:
        """Flip each player's slot. Players who are not fighting may be left out of `actions`."""
        if not self.agents:
            self._episodes.require_reset("step")
            return {}, {}, {}, {}, {}
        if not hasattr(actions, "keys"):
            raise TypeError(f"actions must be a dict from players' names to slots, not {actions!r}")
        for name in actions:
            if name not in self._seats:
                raise InputError(f"no player is named {name!r}; they are {', '.join(self._seats)}")
        for name in self._seats:
            self._choose(name, actions.get(name))
        observations, rewards, terminated, truncated, infos = self._flip()
        if terminated["player_0"] or truncated["player_0"]:
            self.agents = []
        return observations, rewards, terminated, truncated, infos
