"""Telling users how their code failed, in their own terms: their file, cell and line."""

import contextlib
import inspect
import linecache
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from war_env.observations import View
from war_env.support.checks import InputError

# The folders of these modules are not the user's. `ast` stands for Python's standard library.
_NOT_THE_USERS = ("ast", "war_env", "war_agents", "war_experiments")
_LONGEST_MESSAGE = 400


class AgentError(InputError):
    """An agent raised, exited or returned something other than slots."""

    agent: str | None = None
    """The agent's name, if the message already begins with it."""
    side: int = 0
    """In a duel, 0 if the scored agent failed, and 1 if its opponent did."""
    view: View | None = None
    """What a plain function had been given."""
    line: str | None = None
    """The user's line of code that failed."""

    def __init__(self, message: str = "", *more: object) -> None:
        # It may quote anything. Its end is kept too, since that tells the file and the line.
        if isinstance(message, str) and len(message) > _LONGEST_MESSAGE:
            message = f"{message[:300]} ... {message[-90:]}"
        super().__init__(message, *more)


class Place(NamedTuple):
    """A line of a user's code. The `file` of a notebook's cell is like `mine.ipynb, cell 3`."""

    file: str
    number: int

    def __str__(self) -> str:
        return f"{Path(self.file).name}, line {self.number}"


def is_users(file: str | Path) -> bool:
    """Whether a file belongs neither to Python, nor to an installed package, nor to war-env."""
    path = Path(file)
    if "site-packages" in path.parts or "dist-packages" in path.parts:
        return False
    modules = (sys.modules[name] for name in _NOT_THE_USERS if name in sys.modules)
    return not any(path.is_relative_to(Path(str(module.__file__)).parent) for module in modules)


def error_at(message: str, place: Place | None) -> AgentError:
    """An error whose message ends with the place, and whose `line` is the code there."""
    if place is None:
        return AgentError(message)
    error = AgentError(f"{message} ({place})")
    error.line = linecache.getline(*place).strip() or None
    return error


def error_from(exception: BaseException, lead: str = "", function: Any = None) -> AgentError:
    """An exception from a user's code, as one line that begins with `lead`.

    It points to the user's last line that ran, and never into a library. If none of their lines
    ran, as when a call has the wrong arguments, it points to where `function` is defined.
    """
    frames = traceback.extract_tb(exception.__traceback__)
    places = [Place(frame.filename, frame.lineno or 0) for frame in frames]
    if isinstance(exception, SyntaxError):
        places.append(Place(exception.filename or "<string>", exception.lineno or 0))
        text = f"{type(exception).__name__}: {exception.msg}"
    else:  # Unlike `str`, this survives an exception whose own `__str__` fails.
        text = traceback.format_exception_only(exception)[0].strip().partition("\n")[0]
    users_places = [place for place in places if _is_users_source(place.file)]
    return error_at(lead + text, users_places[-1] if users_places else definition_of(function))


@contextlib.contextmanager
def reporting(what: str, function: Any = None) -> Iterator[None]:
    """Run users' code. Whatever it raises becomes an `AgentError`, as "`what` raised ..."."""
    try:
        yield
    except (Exception, SystemExit) as exception:
        raise error_from(exception, f"{what} raised ", function) from exception


def definition_of(function: Any) -> Place | None:
    """Where a user's function is defined; None for anything else."""
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    if code is None or not _is_users_source(code.co_filename):
        return None
    return Place(code.co_filename, code.co_firstlineno)


def return_of(function: Any, argument: Any, returned: Any) -> Place | None:
    """Where a user's function has just returned this value. To see that, it is called again."""
    last_return: list[Any] = [None, None]

    def note(frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and _is_users_source(frame.f_code.co_filename):
            last_return[:] = Place(frame.f_code.co_filename, frame.f_lineno), value

    profiler = sys.getprofile()
    with contextlib.suppress(Exception):
        sys.setprofile(note)
        try:
            function(argument)
        finally:
            sys.setprofile(profiler)
        if repr(last_return[1]) == repr(returned):  # With chance in it, it may go another way.
            return last_return[0] or definition_of(function)
    return definition_of(function)


def naming(agent: str, error: Exception, joint: str = ": ") -> AgentError:
    """The same error, with a message that begins with the agent's name."""
    if isinstance(error, AgentError) and error.agent == agent:
        return error
    named = AgentError(f"agent {agent}{joint}{error}")
    named.agent = agent
    if isinstance(error, AgentError):
        named.view, named.line = error.view, error.line
    return named


def _is_users_source(file: str) -> bool:
    generated = file.startswith(("<frozen", "<string>", "<timed"))
    return not generated and not file.endswith((".pyx", ".pxd")) and is_users(file)
