"""Reading the spaces of the env that a script asked for, and refusing one that does not fit."""

from __future__ import annotations

import functools
import importlib
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from . import callers, ledger
from .layout import Layout, UnfitEnv
from .single_agent import SingleAgentEnv, war_layout

REAL_ENV = "war_audit_real_env"
"""The keyword by which a decoy gets the id and the entry point of the env that it replaces."""


def decoy_for(library: Any, keywords: dict[str, Any], new_decoy: Callable[[Layout], Any]) -> Any:
    """The audit's own id has War's spaces, and ignores the keywords of the script's usual env."""
    if REAL_ENV not in keywords:
        return new_decoy(war_layout(library.spaces))
    keywords = dict(keywords)
    env_id, entry_point = keywords.pop(REAL_ENV)
    if isinstance(entry_point, str):
        module, _, name = entry_point.partition(":")
        entry_point = functools.reduce(getattr, name.split("."), importlib.import_module(module))
    real = entry_point(**keywords)
    if isinstance(real.unwrapped, SingleAgentEnv):  # The script registered its wrappers.
        return real
    try:
        return new_decoy(fitting_layout(env_id, real.observation_space, real.action_space))
    finally:
        real.close()


def fitting_layout(env_id: str, observation_space: Any, action_space: Any) -> Layout:
    try:
        return Layout(observation_space, action_space)
    except UnfitEnv as reason:
        refuse(env_id, str(reason))


def refuse(env_id: str, reason: str) -> NoReturn:
    """The note reaches the audit even if the script catches the error."""
    problem = f"no decoy can take the place of {env_id}: {reason}"
    line = callers.scripts_line(traceback.extract_stack())
    ledger.leave_note("unfit", problem=problem, line=line)
    raise UnfitEnv(problem) from None
