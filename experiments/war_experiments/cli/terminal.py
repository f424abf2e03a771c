"""Writing to the terminal: results on stdout; errors, warnings and progress on stderr."""

import codecs
import contextlib
import errno
import functools
import io
import itertools
import os
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from war_experiments.output.names import printable, shorten_names

_IN_ASCII = {
    "±": "+/-",
    "–": "-",
    "…": "...",
    "×": "x",
    "●": "o",
    "┊": ":",
    "░": "#",
    "│": "|",
    **dict.fromkeys("─━╸╺", "-"),
    **dict.fromkeys("┌┐└┘", "+"),
    **dict(zip("♠♥♦♣", "shdc", strict=True)),
}


def prepare_terminal() -> None:
    """Make output safe in any encoding, and have warnings take one line."""
    codecs.register_error("war_ascii", _in_ascii)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # It was closed, as by `>&-`.
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="war_ascii")
    complain_once = functools.cache(print_to_stderr)
    warnings.showwarning = lambda message, *_, **__: complain_once(f"warning: {message}")


def is_closed_pipe(error: Exception) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument."""
    invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (invalid and sys.platform == "win32")


@contextlib.contextmanager
def save_then_print(write: Callable[[], object] | None) -> Iterator[None]:
    """Call `write`, then run the block that prints the result, even if `write` raised."""
    try:
        if write:
            write()
    finally:
        yield


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_IN_ASCII.get(c, "?") for c in error.object[error.start : error.end]), error.end


def print_to_stderr(message: str) -> None:
    with contextlib.suppress(OSError):  # A closed or full stderr must not cost a result.
        print(f"war: {printable(message)}", file=sys.stderr, flush=True)


def new_console() -> Console:
    """A console that takes all text literally. Rich itself handles NO_COLOR and pipes."""
    return Console(markup=False, emoji=False, highlight=False)


def show(lines: Iterable[Text | str]) -> None:
    """Print lines. A `Text` is a table's row and stays whole; a `str` is prose and is wrapped."""
    console = new_console()
    for line in lines:
        if isinstance(line, Text):
            line.rstrip()
            console.print(line, soft_wrap=True)
        else:
            width = min(console.width, 88)
            print(
                textwrap.fill(
                    printable(line), width, break_on_hyphens=False, break_long_words=False
                )
            )


@dataclass(frozen=True)
class Bar:
    """A progress bar. Call it with the share of the work that is done."""

    update: Callable[..., None]

    def __call__(self, share: float) -> None:
        self.update(completed=share)

    def describe(self, who: str) -> None:
        self.update(description=f"Playing: {shorten_names([who], 40)[0]}")


@contextlib.contextmanager
def progress_bar(description: str) -> Iterator[Bar]:
    """Show a progress bar if stderr is a terminal, and keep what agents print off stdout."""
    from rich import progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    bar = progress.Progress(*columns, console=console, transient=True, refresh_per_second=4)
    with stdout_to_stderr(), bar if sys.stderr.isatty() else contextlib.nullcontext():
        task = bar.add_task(description, total=1)
        yield Bar(functools.partial(bar.update, task))


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def with_stdout_redirected(lines: Iterator[Text | str]) -> Iterator[Text | str]:
    """Yield `lines`. Anything that agents print while the lines are generated goes to stderr."""
    while True:
        with stdout_to_stderr():
            some = list(itertools.islice(lines, 100))
        if not some:
            return
        yield from some
