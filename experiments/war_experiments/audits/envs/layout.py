"""Fitting a trial into an env's spaces: an observation for each state, and a half for each action.

The spaces may be Gymnasium's or old Gym's, so they are told apart by the names of their classes.
"""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .episodes import BLANK

MIN_DISCRETE_STATES = 10
"""What the largest decoy needs, with its control and `BLANK`."""
_MAX_CAPACITY = 18
"""With more states in one training, each choice would be too rare to be judged early."""
_REACH = 2.0
"""How far an observation lies from `BLANK`'s, in a box of an ordinary size."""
_UNBOUNDED = 1e6


class UnfitEnv(Exception):
    """No decoy can take the env's place. The message says why."""


class Layout:
    def __init__(self, observation_space: Any, action_space: Any) -> None:
        _check_observations(observation_space)
        _check_actions(action_space)
        self.observation_space, self.action_space = observation_space, action_space
        self.has_discrete_actions = _is_a(action_space, "Discrete")
        if self.has_discrete_actions:
            first = int(getattr(action_space, "start", 0))
            self._actions = range(first, first + int(action_space.n))
        else:
            low, high = float(action_space.low.flat[0]), float(action_space.high.flat[0])
            self._middle = (low + high) / 2 if high - low < _UNBOUNDED else max(low + 1, 0.0)

    def describe(self) -> str:
        space, actions = self.observation_space, self.action_space
        observations = (
            f"{space.n} states" if _is_a(space, "Discrete") else f"{len(space.low)} floats"
        )
        kind = actions.n if self.has_discrete_actions else "continuous"
        return f"{observations} and {kind} actions"

    def capacity(self) -> int:
        """How many states a learner can soon tell apart, besides `BLANK`."""
        space = self.observation_space
        if _is_a(space, "Discrete"):
            return min(int(space.n) - 1, _MAX_CAPACITY)
        on_axes = len(list(_along_axes(space, _nearest_zero(space))))
        # A few floats also hold three corners, but no cue: there it would disturb other cues.
        return min(max(on_axes, 2 * min(len(space.low), 3) + 3), _MAX_CAPACITY)

    def observations(self, states: Sequence[str]) -> dict[str, Any]:
        """By state, and with `BLANK`."""
        space, names = self.observation_space, (BLANK, *states)
        if _is_a(space, "Discrete"):
            return dict(zip(names, itertools.count(int(getattr(space, "start", 0)))))
        origin = _nearest_zero(space)
        points = [origin, *_along_axes(space, origin)]
        if len(points) < len(names):
            origin = _with_room_on_both_sides(space)
            more = itertools.islice(_corners(space, origin), len(names))
            points = [origin, *_along_axes(space, origin), *more]
            # A table over a few floats may have no cell for the very edge of the box.
            points = [origin + 0.999 * (point - origin) for point in points]
        return {
            name: np.clip(point.astype(space.dtype), space.low, space.high)
            for name, point in zip(names, points)  # noqa: B905 (Python 3.9 has no `strict`)
        }

    def half_of(self, action: Any) -> int:
        """0 or 1: a discrete action's parity, or on which side a box's first number lies."""
        if not self.has_discrete_actions:
            number = float(np.asarray(action).flat[0])
            if np.isnan(number):
                raise ValueError("the action is NaN")
            return int(number > self._middle)
        index = action if isinstance(action, numbers.Integral) else np.asarray(action).item()
        if index not in self._actions:
            first, last = self._actions[0], self._actions[-1]
            raise ValueError(f"an action must be a whole number from {first} to {last}: {action!r}")
        return int(index) % 2


def _is_a(space: Any, name: str) -> bool:
    return any(base.__name__ == name for base in type(space).__mro__)


def _check_observations(space: Any) -> None:
    if _is_a(space, "Discrete"):
        if space.n >= MIN_DISCRETE_STATES:
            return
        raise UnfitEnv(f"it has {space.n} states, and the decoys need {MIN_DISCRETE_STATES}")
    if not _is_a(space, "Box"):
        found = f"a {type(space).__name__}"
    elif len(space.shape) != 1:
        found = f"pictures or grids of the shape {tuple(space.shape)}"
    elif space.dtype.kind == "f" or np.sum(space.high > space.low) >= MIN_DISCRETE_STATES:
        return
    else:
        raise UnfitEnv(f"its observations are fewer than {MIN_DISCRETE_STATES} whole numbers")
    raise UnfitEnv(f"its observations are {found}, and the decoys need a flat Box or a Discrete")


def _check_actions(space: Any) -> None:
    if not (_is_a(space, "Box") or (_is_a(space, "Discrete") and space.n > 1)):
        raise UnfitEnv(f"its actions are {space}, and the decoys need a Box or a Discrete choice")


def _nearest_zero(space: Any) -> NDArray[np.float64]:
    return np.asarray(np.clip(0, space.low, space.high), np.float64)


def _with_room_on_both_sides(space: Any) -> NDArray[np.float64]:
    origin = _nearest_zero(space)
    up, down = _reaches(space, origin)
    return origin + (up - down) / 2


def _reaches(space: Any, origin: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    """How far each float goes up, and down. A script for a large box expects large numbers."""
    return tuple(
        np.where(room < _UNBOUNDED, np.maximum(np.minimum(room, _REACH), room / 10), _REACH)
        for room in (space.high - origin, origin - space.low)
    )


def _along_axes(space: Any, origin: NDArray[np.float64]) -> Iterator[NDArray[np.float64]]:
    """Points that differ from `origin` in one float. A network hardly sees a narrow float."""
    up, down = _reaches(space, origin)
    least = min(_REACH, max(up.max(), down.max())) / 4
    for index in range(min(len(origin), 100)):
        for step in (up[index], -down[index]):
            if abs(step) >= least:
                point = origin.copy()
                point[index] += step
                yield point


def _corners(space: Any, origin: NDArray[np.float64]) -> Iterator[NDArray[np.float64]]:
    """Opposite corners, and then ever more points between them and `origin`."""
    reach = np.minimum(*_reaches(space, origin))
    patterns = list(itertools.product((1, -1), repeat=min(len(origin), 3) - 1))
    scales = [1, 1 / 2, 3 / 4, 1 / 4, 7 / 8, 5 / 8, 3 / 8, 1 / 8]
    for scale in scales[1:] if len(origin) == 1 else scales:
        for pattern in patterns:
            step = scale * reach * np.resize([1, *pattern], len(origin))
            yield from (origin + step, origin - step)
