"""Reading one key at a time."""

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterator

# A cursor or function key arrives as several characters, some of them digits.
_KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]|.", re.DOTALL)
_END_OF_INPUT = ("\x04", "\x1a")


@contextlib.contextmanager
def keyboard() -> Iterator[Callable[[], str]]:
    """Yield a function that waits for a key, and raises `EOFError` at the end of input."""
    with _without_line_editing():
        keys = _keys()

        def next_key() -> str:
            key = next(keys, _END_OF_INPUT[0])
            if key in _END_OF_INPUT:
                raise EOFError
            return key

        yield next_key


def _keys() -> Iterator[str]:
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # `isatty` is true of NUL too, but only a console has a mode.
        stdin, mode = ctypes.c_void_p(msvcrt.get_osfhandle(0)), ctypes.c_ulong()
        if ctypes.windll.kernel32.GetConsoleMode(stdin, ctypes.byref(mode)):
            while (key := msvcrt.getwch()) != "\x03":
                yield key + msvcrt.getwch() if key in "\x00\xe0" else key
            raise KeyboardInterrupt
    with contextlib.suppress(OSError):  # The terminal has gone.
        while typed := os.read(0, 64):
            yield from _KEY.findall(typed.decode(errors="replace"))


@contextlib.contextmanager
def _without_line_editing() -> Iterator[None]:
    """Read keys without Enter, and without echo for other players to see. Ctrl-C still works."""
    if sys.platform == "win32" or not os.isatty(0):
        yield
        return
    import termios
    import tty

    before = termios.tcgetattr(0)
    tty.setcbreak(0, termios.TCSANOW)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSAFLUSH, before)
