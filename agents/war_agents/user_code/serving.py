"""The loop of a child process: it reads calls from its parent, and answers each.

A call is a pickled function and its arguments; None asks the process to end. Each message back is
a pickled pair of a kind and its content:

- "answer": what the function returned, and the seconds that it took;
- "error": the `InputError` or `MissingExtraError` that it raised;
- "fault": any other exception, as an `AgentError` and as a traceback;
- "warning": the text of a warning from `war_agents`;
- "step": the name of the step that begins, and the seconds that it may take.
"""

import contextlib
import importlib
import io
import os
import pickle
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from war_agents.user_code import copy_on_write
from war_env.failures import error_from
from war_env.support.checks import InputError
from war_env.support.extras import MissingExtraError

_WAR_AGENTS = Path(__file__).parents[1]
_to_parent: BinaryIO


def serve() -> None:
    """Answer the calls that come on stdin, on stdout."""
    global _to_parent
    # Move the pipes to new descriptors, so that `print` and `input` cannot touch them.
    from_parent, _to_parent = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # A fork inherits the server's stream objects, so create new ones.
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)  # type: ignore[misc]
    sys.stdout = sys.__stdout__ = _line_writer(1)  # type: ignore[misc]
    sys.stderr = sys.__stderr__ = _line_writer(2)  # type: ignore[misc]
    _forward_our_warnings()
    with contextlib.suppress(EOFError, BrokenPipeError):  # The parent has exited.
        while call := pickle.load(from_parent):
            _answer(*call)


def set_up(
    folder: str, variables: dict[str, str], path: list[str], modules: list[str], copy: str | None
) -> int:
    """The first call: give a fork the parent's current folder, environment and path.

    `copy` is the root of a working copy with symlinks to guard. Returns this process's id.
    """
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:] = path
    preload(modules)
    np.random.seed()  # noqa: NPY002  Forks would all draw the same numbers.
    if torch := sys.modules.get("torch"):
        torch.seed()
        if variables.get("OMP_NUM_THREADS") == "1":  # torch read this variable before the fork.
            torch.set_num_threads(1)
    sys.dont_write_bytecode = True  # .pyc files are clutter, and hide edits made within a second.
    tempfile.tempdir = None  # The server may have cached a folder.
    if copy:
        copy_on_write.guard(copy)
    return os.getpid()


def preload(modules: Iterable[str]) -> None:
    """Import modules before any timeout starts. A missing module is reported when it is needed."""
    for name in modules:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)


def begin_step(name: Any, seconds: float) -> None:
    """Reset the call's timeout to `seconds`, and tell the parent which step is running."""
    _send("step", (name, seconds))


def _line_writer(descriptor: int) -> io.TextIOWrapper:
    return os.fdopen(descriptor, "w", buffering=1, errors="backslashreplace", closefd=False)


def _answer(function: Any, arguments: tuple[Any, ...]) -> None:
    try:
        began = time.perf_counter()
        answer = function(*arguments)
        _send("answer", (answer, time.perf_counter() - began))
    except (InputError, MissingExtraError) as error:
        _send("error", error)
    except BaseException as error:
        _send("fault", (error_from(error), traceback.format_exc()))


def _send(kind: str, content: Any) -> None:
    _to_parent.write(pickle.dumps((kind, content)))
    _to_parent.flush()


def _forward_our_warnings() -> None:
    show_here = warnings.showwarning

    def show(message: Any, category: Any, filename: str, *more: Any, **keywords: Any) -> None:
        if Path(filename).is_relative_to(_WAR_AGENTS):
            _send("warning", str(message))
        else:
            show_here(message, category, filename, *more, **keywords)

    warnings.showwarning = show
    warnings.filterwarnings("always", category=UserWarning, module="war_agents")
