"""Digests of an agent's code and data, which are the same in every run.

Stored checkpoints hold these digests, so what goes into them must not change.
"""

import functools
import importlib
import inspect
import random
import types
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from war_agents.baselines import Baseline
from war_agents.sb3.models import ModelAgent
from war_agents.user_code.program import digest_of, program_of
from war_env import Agent
from war_env.agent import agent_name
from war_env.failures import is_user_file

_MAX_DEPTH = 6


def identity(agent: Agent) -> str:
    """The agent's name and, unless it is a baseline, a digest of its code and parameters."""
    if isinstance(agent, Baseline):
        return agent.name
    if program := program_of(agent):
        return f"{program.name} ({program.digest})"
    return f"{agent_name(agent)} ({digest_of(repr(_contents(agent, _MAX_DEPTH, False)).encode())})"


def digest_of_parts(agent: Agent) -> str:
    """A digest of an agent object that also covers the values that `identity` leaves out."""
    return digest_of(repr(_contents(agent, _MAX_DEPTH, True)).encode())


def has_further_parts(agent: Agent) -> bool:
    """Whether an object uses any value that `identity` leaves out."""
    plain = set(_leaves(_contents(agent, _MAX_DEPTH, thorough=False)))
    thorough = set(_leaves(_contents(agent, _MAX_DEPTH, thorough=True)))
    return bool(thorough - plain - {"None"})


def _leaves(contents: Any) -> Iterator[str]:
    if isinstance(contents, list):
        for part in contents:
            yield from _leaves(part)
    else:
        yield str(contents)


def _contents(value: Any, depth: int, thorough: bool) -> Any:
    """A value's contents as nested lists, without the addresses that a pickle or repr holds."""
    if value is None or isinstance(value, str | bytes | int | float | np.generic):
        return str(value)
    if isinstance(value, np.ndarray):
        return digest_of(value.tobytes()) if value.dtype != object else value.shape
    if depth == 0 or inspect.ismodule(value) or (thorough and isinstance(value, random.Random)):
        return None
    if inspect.isclass(value):
        return _source(value)
    if program := program_of(value):
        return [program.digest, program.helpers_digest()]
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
        return sorted(repr(_contents(part, depth - 1, thorough)) for part in value)
    elif isinstance(value, functools.partial):
        parts = [value.func, value.args, value.keywords]
    elif inspect.ismethod(value):
        parts = [value.__func__, value.__self__]
    elif inspect.isfunction(value):
        used = inspect.getclosurevars(value)
        parts = [_source(value), value.__defaults__, *used.nonlocals.values()]
        parts += [used.globals[name] for name in sorted(used.globals)]
    elif isinstance(value, ModelAgent) and not thorough:
        parts = [type(value), value.policy, value.trained_on, value.name]
    else:
        parts = [type(value), *getattr(value, "__dict__", {}).values()]
    if thorough:
        parts += _further_parts(value)
    return [_contents(part, depth - 1, thorough) for part in parts]


def _further_parts(value: Any) -> Iterator[Any]:
    if not inspect.isfunction(value):
        for kind in type(value).__mro__:
            if "__slots__" in vars(kind):
                for name, member in vars(kind).items():
                    if inspect.ismemberdescriptor(member):
                        yield getattr(value, name, None)
    elif is_user_file(value.__code__.co_filename):
        yield value.__kwdefaults__
        names = sorted(set(_names_in(value.__code__)))
        for used in (value.__globals__[name] for name in names if name in value.__globals__):
            if not inspect.ismodule(used):
                yield used
            elif getattr(used, "__file__", None) and is_user_file(str(used.__file__)):
                yield from (vars(used)[name] for name in names if name in vars(used))


def _names_in(code: types.CodeType) -> Iterator[str]:
    """The names that `code` uses, including in comprehensions and inner functions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _source(code: Any) -> str:
    """Source text. war-env's own is left out, so that a run can resume under a later release."""
    if str(code.__module__).partition(".")[0] in ("war_env", "war_agents"):
        return ""
    try:
        if inspect.isclass(code):  # A class pickled by value has its source only in its module.
            importlib.import_module(code.__module__)
        return inspect.getsource(code)
    except (ImportError, OSError, TypeError):
        return str(code.__qualname__)
