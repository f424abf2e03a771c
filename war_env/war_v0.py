"""War for PettingZoo. docs/environment.md describes it."""

from typing import Any

from war_env.aec import OrderChecks, WarAECEnv
from war_env.parallel import WarParallelEnv
from war_env.rules import Rules

__all__ = ["env", "parallel_env", "raw_env"]

parallel_env = WarParallelEnv
raw_env = WarAECEnv


def env(rules: Rules | str = "choose", **keywords: Any) -> OrderChecks:
    """The AEC environment, inside PettingZoo's check on the order of calls."""
    return OrderChecks(raw_env(rules, **keywords))
