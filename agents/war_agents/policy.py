"""Any batched policy as an agent."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env import Act, ObservationLevel, Rules, StepUnit
from war_env.torch_modules import check_games_are_independent, is_torch_module, module_slots

# Duels run on threads, and many networks are not thread-safe, such as SB3's `predict`.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class PolicyAgent:
    """An agent made of a batched function, such as a feed-forward network from any library.

    Attributes:
        policy: A function from observations, [k, size], to slots, [k]. A torch module gets a
            tensor, and may return logits, [k, slots], of which the argmax is played.
        observation_level: What it sees: "table", "memory" or "peek".
        step_unit: When it is called: at each "war", or at each "flip".
        name: Its name in results.
    """

    policy: Callable[[NDArray[np.float32]], Any]
    observation_level: ObservationLevel = "table"
    step_unit: StepUnit = "war"
    name: str = "policy"

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        """See `Agent.start`. The policy is not given `rules`, `num_games` or `rng`."""
        if is_torch_module(self.policy):
            check_games_are_independent(self.policy, rules, self.observation_level)
        return partial(self._act, rules=rules)

    def _act(
        self,
        observations: NDArray[np.float32],
        game_ids: NDArray[np.int64],
        first: NDArray[np.bool_],
        rules: Rules | None = None,
    ) -> Any:
        if is_torch_module(self.policy):
            return module_slots(self.policy, observations, rules)
        with _ONE_AT_A_TIME:
            return self.policy(observations)
