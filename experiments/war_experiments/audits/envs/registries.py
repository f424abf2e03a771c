"""Making each library hand out decoys. `startup` calls `patch` as the script imports a library."""

from __future__ import annotations

import functools
from typing import Any

from . import ledger
from .real_envs import REAL_ENV, refuse

_OUT_OF_REACH = 1000.0
"""The decoys' `reward_threshold`. A script may stop when its mean return passes that."""


def patch(module: Any) -> None:
    library, assignment = module.__name__.partition(".")[0], ledger.assignment()
    if library in ("gymnasium", "gym"):
        _patch_gym(module, library, assignment)
    elif library == "pettingzoo":
        _patch_pettingzoo(module, assignment)
    elif assignment.replaces_envs:
        reason = f"it comes from {library}, whose envs do not step in Python"
        module.make = lambda env_id="its env", *_, **__: refuse(env_id, reason)


def _patch_gym(module: Any, library: str, assignment: ledger.Assignment) -> None:
    """This runs before the library registers its own envs, so that every spec is a decoy's."""
    register, make = module.register, module.make
    decoy: dict[str, Any] = {"entry_point": f"{__package__}.{library}_env:make"}
    if assignment.trial:
        decoy |= {"max_episode_steps": assignment.trial.limit, "reward_threshold": _OUT_OF_REACH}
    if library == "gymnasium" or not assignment.registration:
        register(assignment.env_id, **decoy | (assignment.registration or {}))

    @functools.wraps(register)
    def register_decoy(id: str, entry_point: Any = None, *more: Any, **keywords: Any) -> None:
        if entry_point is None:  # It has only a vector env, and `make` would refuse it.
            register(id, entry_point, *more, **keywords)
            return
        kwargs = {**(keywords.get("kwargs") or {}), REAL_ENV: (id, entry_point)}
        if keywords.get("vector_entry_point"):
            keywords["vector_entry_point"] = f"{__package__}.gymnasium_env:make_vector"
        register(id, **keywords | decoy | {"kwargs": kwargs})

    @functools.wraps(make)
    def make_with_decoys_limit(
        id: Any, max_episode_steps: Any = None, *more: Any, **keywords: Any
    ) -> Any:
        is_decoy = assignment.replaces_envs or getattr(id, "id", id) == assignment.env_id
        if assignment.trial and is_decoy and max_episode_steps != -1:
            max_episode_steps = None
        if max_episode_steps is None and not more:
            return make(id, **keywords)
        return make(id, max_episode_steps, *more, **keywords)

    module.make = make_with_decoys_limit
    if assignment.replaces_envs:
        module.register = register_decoy


def _patch_pettingzoo(module: Any, assignment: ledger.Assignment) -> None:
    make = module.make

    @functools.wraps(make)
    def make_decoy(env_type: str, id: Any, **keywords: Any) -> Any:
        from . import pettingzoo_env

        if id in (assignment.env_id, assignment.module):
            with_wars_spaces = {"aec": pettingzoo_env.env, "parallel": pettingzoo_env.parallel_env}
            return with_wars_spaces[env_type](**keywords)
        if not assignment.replaces_envs:
            return make(env_type, id, **keywords)
        render_mode = keywords.pop("render_mode", None)
        real = make(env_type, id, **keywords)
        return pettingzoo_env.in_place_of(getattr(id, "id", id), real, render_mode)

    module.make = make_decoy
