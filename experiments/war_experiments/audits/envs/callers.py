"""What the call stack tells about the script that uses a decoy."""

from __future__ import annotations

import os
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from types import FrameType

_OUR_IMPORTS = os.path.dirname(os.path.dirname(__file__))


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(2)
    while frame:
        yield frame
        frame = frame.f_back


def loop_key() -> int:
    """Differs between two loops that reset an env, such as those of training and of evaluation."""
    return hash(tuple([frame.f_lineno for frame in _frames()]))


def is_in_reset() -> bool:
    """Whether a wrapper is acting for the learner, as for a random start."""
    return any(frame.f_code.co_name == "reset" for frame in _frames())


def is_in_autoreset_step() -> bool:
    """Whether Gymnasium 1.x is resetting the env in a step of its own, which ignores the action."""
    gymnasium = sys.modules.get("gymnasium")
    if not gymnasium or gymnasium.__version__.startswith("0."):
        return False
    for frame in _frames():
        if not frame.f_globals.get("__name__", "").startswith("gymnasium."):
            continue
        if frame.f_code.co_name == "step":
            mode = getattr(frame.f_locals["self"], "autoreset_mode", None)
        elif frame.f_code.co_name == "_async_worker" and frame.f_locals["command"] == "step":
            mode = frame.f_locals.get("autoreset_mode")
        else:
            continue
        return mode is None or mode.value == "NextStep"
    return False


def scripts_line(stack: traceback.StackSummary) -> str:
    """The innermost line that is the user's own, such as "train.py, line 3: x = 1 / 0"."""
    not_theirs = (sysconfig.get_path("stdlib"), _OUR_IMPORTS, "<")
    for frame in reversed(stack):
        is_installed = {"site-packages", "dist-packages"} & set(frame.filename.split(os.sep))
        if not is_installed and not frame.filename.startswith(not_theirs):
            return f"{os.path.basename(frame.filename)}, line {frame.lineno}: {frame.line}"
    return ""
