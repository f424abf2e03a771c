"""Checks on actions, made before any of them reaches a game."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.support.checks import InputError


def check_action(action: Any, war_cards: int, what: str = "the action") -> int:
    """Return one action as an int, or raise."""
    try:
        slot = operator.index(action)
    except TypeError:
        raise TypeError(_not_a_slot(what, war_cards, action)) from None
    if not 0 <= slot < war_cards:
        raise InputError(_not_a_slot(what, war_cards, slot))
    return slot


def check_actions(actions: Any, shape: tuple[int, ...], war_cards: int) -> NDArray[np.int64]:
    """Return an array of actions in the form that the kernels take, or raise."""
    try:
        array = np.asarray(actions)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(f"actions must be an array of shape {shape}: {error}") from None
    if array.shape != shape:
        found = repr(actions) if array.ndim == 0 else f"shape {array.shape}"
        raise InputError(f"actions must have shape {shape}, not {found}")
    if array.dtype.kind not in "iu":
        raise TypeError(f"actions must be whole numbers, not {array.dtype} like {array.flat[0]!r}")
    slots = np.array(array, np.int64, order="C")
    # Viewed as unsigned, a negative action is huge, so one pass checks both bounds.
    if not 0 <= slots.item(slots.view(np.uint64).argmax()) < war_cards:
        place = np.argwhere((array < 0) | (array >= war_cards))[0].tolist()
        raise InputError(_not_a_slot(f"actions{place}", war_cards, int(array[tuple(place)])))
    return slots


def _not_a_slot(what: str, war_cards: int, action: Any) -> str:
    return f"{what} must be a slot, a whole number from 0 to {war_cards - 1}, not {action!r}"
