"""Errors in users' code, reported with the user's file, cell and line."""

import contextlib
import inspect
import io
import linecache
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from war_env.observations import View
from war_env.support.checks import InputError
from war_env.support.extras import MissingExtraError

# Files in these modules' folders are not user code. `os` stands for the standard library.
_LIBRARY_MODULES = ("os", "war_env", "war_agents", "war_experiments")
_MAX_MESSAGE_LENGTH, _MAX_LINE_LENGTH, _MAX_FRAMES = 400, 200, 8
_STDERR_LOCK = threading.Lock()


class AgentError(InputError):
    """An agent raised, exited or returned something other than slots."""

    agent: str | None = None
    """The agent's name, if the message already begins with it."""
    side: int = 0
    """In a duel, 0 if the scored agent failed, and 1 if its opponent did."""
    view: View | None = None
    """The view that a plain function was given."""
    line: str | None = None
    """The user's line of code that failed."""
    trace: str | None = None
    """The user's frames, from the outermost to `line`, each with its code and indentation."""

    def __init__(self, message: str = "", *more: object) -> None:
        # The message may quote text of any length. Keep its end, which names the file and line.
        if isinstance(message, str) and len(message) > _MAX_MESSAGE_LENGTH:
            message = f"{message[:300]} ... {message[-90:]}"
        super().__init__(message, *more)


class Place(NamedTuple):
    """A line of a user's code. The `file` of a notebook's cell is like `mine.ipynb, cell 3`."""

    file: str
    number: int

    def __str__(self) -> str:
        return f"{Path(self.file).name}, line {self.number}"


def is_user_file(file: str | Path) -> bool:
    """Whether a file belongs neither to Python, nor to an installed package, nor to war-env."""
    path = os.fspath(file)
    if "site-packages" in path or "dist-packages" in path:
        return False
    modules = (sys.modules[name] for name in _LIBRARY_MODULES if name in sys.modules)
    return not path.startswith(tuple(os.path.dirname(str(m.__file__)) + os.sep for m in modules))


def error_at(message: str, place: Place | None, callers: Sequence[Place] = ()) -> AgentError:
    """An error whose message ends with `place` and the outermost of the user's `callers`."""
    if place is None:
        return AgentError(message)
    frames = [*dict.fromkeys(caller for caller in callers if caller != place), place]
    where = str(place)
    if len(frames) > 1:
        caller = f"line {frames[0].number}" if frames[0].file == place.file else frames[0]
        where += f", called from {caller}"
    error = AgentError(f"{message} ({where})")
    error.line = linecache.getline(*place).strip() or None
    shown = [frames[0], *frames[1:][1 - _MAX_FRAMES :]]
    error.trace = "\n".join(f"{frame}:\n{_quoted(frame)}" for frame in shown)
    return error


def error_from(exception: BaseException, lead: str = "", function: Any = None) -> AgentError:
    """An exception from a user's code, as one line that begins with `lead`.

    The error points to the last user line that ran, never into a library. If no user line ran, as
    when a call has the wrong arguments, it points to the definition of `function`.
    """
    frames = traceback.extract_tb(exception.__traceback__)
    places = [Place(frame.filename, frame.lineno or 0) for frame in frames]
    places = [place for place in places if _is_user_source(place.file)]
    if isinstance(exception, SyntaxError):
        text = f"{lead}{type(exception).__name__}: {exception.msg}"
        if _is_user_source(exception.filename or "<string>"):
            return _syntax_error(text, exception, places)
    else:  # Unlike `str`, this survives an exception whose own `__str__` fails.
        text = traceback.format_exception_only(type(exception), exception)[0]
        text = lead + text.strip().partition("\n")[0]
        if "Did you " not in text:
            text += _did_you_mean(exception)
    return error_at(text, places[-1] if places else definition_of(function), places[:-1])


def _syntax_error(message: str, exception: SyntaxError, callers: Sequence[Place]) -> AgentError:
    """Quote the previous line too, since a wrong indent is visible only next to it."""
    place = Place(str(exception.filename), exception.lineno or 0)
    error = error_at(message, place, callers)
    if error.trace and error.line:
        earlier = (Place(place.file, number) for number in range(place.number - 1, 0, -1))
        before = next((line for line in earlier if linecache.getline(*line).strip()), None)
        *lines, last = error.trace.split("\n")
        if before:
            lines.append(_quoted(before))
        lines.append(last)
        if not isinstance(exception, IndentationError) and 0 < (exception.offset or 0) < len(last):
            start = linecache.getline(*place)[: (exception.offset or 1) - 1]
            lines.append(f"{'':6} | {' ' * len(start.expandtabs())}^")
        error.trace = "\n".join(lines)
    return error


def _quoted(place: Place) -> str:
    code = linecache.getline(*place).rstrip().expandtabs()
    return f"{place.number:6} | {code[:_MAX_LINE_LENGTH]}"


def _did_you_mean(exception: BaseException) -> str:
    """A hint like ". Did you mean: 'laid'?". Python 3.11 computes it only when printing errors."""
    if not isinstance(exception, AttributeError | ImportError | NameError):
        return ""
    with _STDERR_LOCK, contextlib.redirect_stderr(io.StringIO()) as printed:
        sys.__excepthook__(type(exception), exception, exception.__traceback__)
    last_line = re.sub(r"\x1b\[[\d;]*m", "", printed.getvalue()).strip().rpartition("\n")[2]
    hint = re.search(r"\. Did you .*", last_line)
    return hint[0] if hint else ""


@contextlib.contextmanager
def as_agent_error(what: str, function: Any = None) -> Iterator[None]:
    """Turn any exception from user code into an `AgentError` that says "`what` raised ..."."""
    try:
        yield
    except MissingExtraError:  # The fault of the installation, and not of the code.
        raise
    except (Exception, SystemExit) as exception:
        raise error_from(exception, f"{what} raised ", function) from exception


def definition_of(function: Any) -> Place | None:
    """Where a user's function is defined; None for anything else."""
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    if code is None or not _is_user_source(code.co_filename):
        return None
    return Place(code.co_filename, code.co_firstlineno)


def find_return(function: Any, argument: Any, returned: Any) -> Place | None:
    """The line where a user's function returned `returned`, found by calling it again."""
    place: Place | None = None
    last_value = None

    def record_return(frame: FrameType, event: str, value: Any) -> None:
        nonlocal place, last_value
        if event == "return" and _is_user_source(frame.f_code.co_filename):
            place, last_value = Place(frame.f_code.co_filename, frame.f_lineno), value

    profiler = sys.getprofile()
    with contextlib.suppress(Exception):
        sys.setprofile(record_return)
        try:
            function(argument)
        finally:
            sys.setprofile(profiler)
        if repr(last_value) == repr(returned):  # A stochastic function may not repeat itself.
            return place or definition_of(function)
    return definition_of(function)


def with_agent_name(agent: str, error: Exception, joint: str = ": ") -> AgentError:
    """The same error, with a message that begins with the agent's name."""
    if isinstance(error, AgentError) and error.agent == agent:
        return error
    named = AgentError(f"agent {agent}{joint}{error}")
    named.agent = agent
    if isinstance(error, AgentError):
        named.view, named.line, named.trace = error.view, error.line, error.trace
    return named


def _is_user_source(file: str) -> bool:
    generated = file.startswith(("<frozen", "<string>", "<timed"))
    return not generated and not file.endswith((".pyx", ".pxd")) and is_user_file(file)
