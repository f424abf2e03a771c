"""Checks on what callers pass in. Compiled code checks nothing, so all input comes through here."""

import difflib
import numbers
import operator
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np

Name = TypeVar("Name", bound=str)


class InputError(ValueError):
    """The caller's input is at fault, and the message says how. Any other error is our bug."""


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return `value` as an int from `low` to `high`, or raise."""
    span = f"from {low:,} to {high:,}" if high is not None else f"of {low:,} or more"
    if isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be a whole number {span}, not {value!r}")
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number {span}, not {value!r}") from None
    if number < low or (high is not None and number > high):
        raise InputError(f"{name} must be a whole number {span}, not {number}")
    return number


def fraction(name: str, value: Any) -> float:
    """Return `value` as a float from 0 to 1, or raise."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number from 0 to 1, not {value!r}")
    if not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)


def seconds(name: str, value: Any) -> float:
    return above_zero(name, value, "seconds")


def above_zero(name: str, value: Any, unit: str) -> float:
    """Return `value` as a float above 0, or raise."""
    if not isinstance(value, numbers.Real) or not float(value) > 0:
        raise InputError(f"{name} must be a number of {unit} above 0, not {value!r}")
    return float(value)


def suggestion(word: object, known: Collection[str]) -> str:
    """A hint for a misspelt word, to follow it in a message; empty if nothing is close."""
    close = difflib.get_close_matches(str(word), known, n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def one_of(name: str, value: Any, choices: Collection[Name]) -> Name:
    """Return the choice that equals `value`, or raise."""
    for choice in choices:
        if isinstance(value, str) and value == choice:
            return choice
    raise InputError(
        f"{name} must be one of {', '.join(choices)}, not {value!r}{suggestion(value, choices)}"
    )


def known_keywords(given: Collection[str], known: Collection[str]) -> None:
    """Raise on the first unknown keyword. Keep Python's own wording: TorchRL matches on it."""
    for word in given:
        if word not in known:
            raise TypeError(
                f"unexpected keyword argument {word!r}{suggestion(word, known)}; "
                f"the keywords are {', '.join(known)}"
            )
