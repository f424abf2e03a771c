"""What the environments' classes have in common."""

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


def one_at_a_time(method: Method) -> Method:
    """Refuse a call while another changes the same env: compiled code would mix their cards."""

    @functools.wraps(method)
    def guarded(env: object, *arguments: Any, **keywords: Any) -> Any:
        key = id(env)
        try:
            # `keywords` is a new dict, so it marks this call.
            if _BUSY.setdefault(key, keywords) is not keywords:
                raise RuntimeError("this env is in another call; give each thread its own env")
            if len(arguments) == 1 and not keywords:  # A step, which is quicker without stars.
                return method(env, arguments[0])
            return method(env, *arguments, **keywords)
        finally:
            if key in _BUSY and _BUSY[key] is keywords:  # A call here would let Ctrl-C in.
                del _BUSY[key]

    return cast(Method, guarded)


def _fixed(name: str) -> Any:
    def assign(env: object, value: object) -> None:
        if getattr(env, name, value) != value:
            raise AttributeError(f"{name} cannot change; make a new env")

    read = operator.attrgetter(f"settings.rules.{name}" if name in FIELDS else f"settings.{name}")
    return property(read, assign, doc=f"The env's {name}, which cannot change.")


class WithSettings:
    """An env's settings can be read, but not assigned: its games would not follow."""

    @property
    def settings(self) -> Settings:
        """The keywords that the env was made with."""
        raise NotImplementedError

    rules: Rules = _fixed("rules")
    observation_names: tuple[str, ...] = _fixed("observation_names")


for _name in Keywords.__annotations__.keys() - {"render_mode"}:
    setattr(WithSettings, _name, _fixed(_name))


class WithNpRandom:
    """Gymnasium's `np_random`. Games have random states of their own, which it only seeds."""

    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for wrappers. Assign one, and it decides the deals from the next one on."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random(self._np_random_seed)
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = generator, -1
        self._follow_np_random()

    def _follow_np_random(self) -> None:
        """Seed the coming deals by `_draw_seed`, unless the first `reset` has yet to do so."""
        raise NotImplementedError

    def _draw_seed(self) -> int:
        return int(self.np_random.integers(2**48))
