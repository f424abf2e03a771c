"""Mixins and a decorator that the environment classes share."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from gymnasium.utils import seeding

from war_env.rules import FIELDS, Rules
from war_env.settings import Keywords, Settings

Method = TypeVar("Method", bound=Callable[..., Any])

_BUSY: dict[int, object] = {}


def no_concurrent_calls(method: Method) -> Method:
    """Refuse concurrent calls on one env, which would corrupt its games in compiled code."""

    @functools.wraps(method)
    def guarded(env: object, *arguments: Any, **keywords: Any) -> Any:
        key = id(env)
        try:
            # `keywords` is a new dict in each call, so it serves as this call's token.
            if _BUSY.setdefault(key, keywords) is not keywords:
                raise RuntimeError("this env is in another call; give each thread its own env")
            if len(arguments) == 1 and not keywords:  # Fast path for `step`: no unpacking.
                return method(env, arguments[0])
            return method(env, *arguments, **keywords)
        finally:
            if key in _BUSY and _BUSY[key] is keywords:  # No call here: Ctrl-C could interrupt it.
                del _BUSY[key]

    return cast(Method, guarded)


def _read_only(name: str) -> Any:
    def assign(env: object, value: object) -> None:
        if getattr(env, name, value) != value:
            raise AttributeError(f"{name} cannot change; make a new env")

    read = operator.attrgetter(f"settings.rules.{name}" if name in FIELDS else f"settings.{name}")
    return property(read, assign, doc=f"The env's {name}, which cannot change.")


class WithSettings:
    """Exposes settings as read-only attributes, since a change would not reach the games."""

    @property
    def settings(self) -> Settings:
        """The keywords that the env was made with."""
        raise NotImplementedError

    rules: Rules = _read_only("rules")
    observation_names: tuple[str, ...] = _read_only("observation_names")


for _name in Keywords.__annotations__.keys() - {"render_mode"}:
    setattr(WithSettings, _name, _read_only(_name))


class WithNpRandom:
    """Gymnasium's `np_random`. It only seeds the games, which keep their own random states."""

    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for wrappers. Assigning a generator reseeds all later deals."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random(self._np_random_seed)
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = generator, -1
        self._reseed_from_np_random()

    def _reseed_from_np_random(self) -> None:
        """Reseed later deals from `np_random`. Before the first `reset`, leave that to `reset`."""
        raise NotImplementedError

    def _draw_seed(self) -> int:
        return int(self.np_random.integers(2**48))
