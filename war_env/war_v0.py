"""War for PettingZoo: `parallel_env`, `env` and `raw_env`. `help()` on each lists its keywords."""

from typing import Unpack

from war_env.aec import OrderChecks, WarAECEnv
from war_env.manual import with_manual
from war_env.parallel import WarParallelEnv
from war_env.rules import Rules
from war_env.settings import Keywords

__all__ = ["env", "parallel_env", "raw_env"]

parallel_env = WarParallelEnv
raw_env = WarAECEnv


@with_manual
def env(
    rules: Rules | str = "choose", *, max_cycles: int | None = None, **keywords: Unpack[Keywords]
) -> OrderChecks:
    """The AEC environment, `raw_env`, inside PettingZoo's check on the order of calls.

    Args:
        max_cycles: The rounds of turns after which a game is truncated; None for no limit.
    """
    return OrderChecks(raw_env(rules, max_cycles=max_cycles, **keywords))
