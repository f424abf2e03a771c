"""Progress callbacks for long-running work."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[float], None]
"""Called now and then with the share of the work that is done, from 0 to 1."""


def no_progress(share: float) -> None:
    """The default `Progress`, which does nothing."""


def part_of(progress: Progress, index: int, parts: int) -> Progress:
    """The `Progress` for part `index` of `parts` equal parts of the work."""
    return lambda share: progress((index + share) / parts)
