"""War for PettingZoo. docs/environment.md describes it."""

from typing import Any

from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from war_env.aec import WarAECEnv
from war_env.parallel import WarParallelEnv
from war_env.rules import Rules

__all__ = ["env", "parallel_env", "raw_env"]

parallel_env = WarParallelEnv
raw_env = WarAECEnv


def env(rules: Rules | str = "choose", **keywords: Any) -> OrderEnforcingWrapper:
    """The AEC environment, inside PettingZoo's check on the order of calls."""
    return OrderEnforcingWrapper(raw_env(rules, **keywords))
