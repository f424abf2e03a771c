"""Telling one agent from another across runs, so that a checkpoint resumes only its own."""

import functools
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from war_agents.baselines import Baseline
from war_agents.loading import StoredAgent
from war_agents.user_code import digest_of
from war_env import Agent
from war_env.agent import agent_name

_DEEPEST = 6


def identity(agent: Agent) -> str:
    """An agent's name; for a user's, with a digest of its code, parameters and weights."""
    if isinstance(agent, Baseline):
        return agent.name
    if isinstance(agent, StoredAgent):
        return f"{agent.name} ({agent.digest})"
    return f"{agent_name(agent)} ({digest_of(repr(_contents(agent, _DEEPEST)).encode())})"


def _contents(value: Any, depth: int) -> Any:
    """What defines a value, without the addresses and ids that a pickle or a repr would hold."""
    if value is None or isinstance(value, str | bytes | int | float | np.generic):
        return str(value)
    if isinstance(value, np.ndarray):
        return digest_of(value.tobytes()) if value.dtype != object else value.shape
    if depth == 0 or inspect.ismodule(value):
        return None
    if inspect.isclass(value):
        return _source(value)
    if hasattr(value, "state_dict"):  # A torch network.
        return [
            digest_of(np.asarray(weights.cpu()).tobytes())
            for weights in value.state_dict().values()
            if hasattr(weights, "cpu")
        ]
    parts: list[Any]
    if isinstance(value, Mapping):
        parts = [part for item in value.items() for part in item]
    elif isinstance(value, list | tuple):
        parts = list(value)
    elif isinstance(value, set | frozenset):
        return sorted(repr(_contents(part, depth - 1)) for part in value)
    elif isinstance(value, functools.partial):
        parts = [value.func, value.args, value.keywords]
    elif inspect.ismethod(value):
        parts = [value.__func__, value.__self__]
    elif inspect.isfunction(value):
        used = inspect.getclosurevars(value)
        parts = [_source(value), value.__defaults__, *used.nonlocals.values()]
        parts += [used.globals[name] for name in sorted(used.globals)]
    else:
        parts = [type(value), *getattr(value, "__dict__", {}).values()]
    return [_contents(part, depth - 1) for part in parts]


def _source(code: Any) -> str:
    """The project's own code is left out, so that a run can resume under a later release."""
    if str(code.__module__).partition(".")[0] in ("war_env", "war_agents"):
        return ""
    try:
        return inspect.getsource(code)
    except (OSError, TypeError):
        return str(code.__qualname__)
