"""Running a notebook's cells unattended in IPython's shell, and finding the agent in it."""

import contextlib
import dataclasses
import math
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from war_agents.user_code.loader import add_to_path, agent_in, run_script
from war_agents.user_code.program import Program
from war_agents.user_code.serving import begin_step
from war_agents.user_code.source import Cell, CellsNotRun, code_cells
from war_env import Agent, AgentError
from war_env.failures import as_agent_error, error_from

_SKIP_TAG = "skip-execution"
_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
_OTHER_PROGRAMS = ("script", "sh", "bash", "cmd", "perl", "ruby", "python", "python2", "python3")
# How long an interrupted cell has to stop before its process is killed.
_SECONDS_TO_STOP = 3


def load_notebook(
    program: Program, cell_seconds: float, left_out: Mapping[int, str]
) -> tuple[Agent, CellsNotRun]:
    """Run a notebook and find its agent. `left_out` maps the cells to skip to the reasons."""
    shell = NotebookShell.instance()
    sys.argv[:] = [program.place]
    add_to_path(Path(program.place).parent)
    failures, tagged = shell.run_notebook(program, cell_seconds, left_out)
    written = [cell.strategy_file for cell in code_cells(program.content) if cell.strategy_file]
    try:
        if written and not hasattr(shell.user_module, program.attribute):
            agent = _written_agent(program, Path(written[-1]).absolute())
        else:
            agent = agent_in(shell.user_module, program)
    except AgentError as missing:
        if not failures:
            raise
        # Blame the first failed cell that mentions the agent, or else the first failed cell.
        suspects = [cell for cell in failures if program.attribute in cell.source] or list(failures)
        cause = failures[suspects[0]]
        error = AgentError(f"{missing}; {cause}")
        error.line, error.trace = cause.line, cause.trace
        raise error from None
    sentences = [
        f"{failure}, at `{failure.line[:80]}`" if failure.line else str(failure)
        for failure in failures.values()
    ]
    return agent, CellsNotRun(tuple(sentences), tagged)


def _written_agent(notebook: Program, file: Path) -> Agent:
    """The agent in a file that a notebook has made with `%%writefile`."""
    with as_agent_error(f"reading {file.name}"):
        script = dataclasses.replace(notebook, place=str(file), content=file.read_bytes())
    return agent_in(run_script(script, f"loading {file.name}"), script)


class _CellNames(CachingCompiler):  # type: ignore[misc]
    """Gives each cell's code the file name that errors show."""

    cell_name = ""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.cell_name


class NotebookShell(InteractiveShell):  # type: ignore[misc]
    """A shell that skips shell commands and installs, opens no window and writes no history."""

    def __init__(self) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        super().__init__(config=config, display_page=True, compiler_class=_CellNames)
        self.compile.reset_compiler_flags()  # Or an unclosed bracket is just "incomplete input".
        self._error: BaseException | None = None

    def system(self, cmd: str) -> None:
        """Ignore a line such as `!pip install numpy`."""

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList | str:
        """Give empty output to a line such as `listing = !ls`."""
        return SList() if split else ""

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in _INSTALLERS:
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in _OTHER_PROGRAMS:
            return None
        return super().run_cell_magic(magic_name, line, cell)

    def safe_execfile_ipy(self, fname: str, *_: Any, **__: Any) -> None:
        """Run a line such as `%run helper.ipynb`. IPython's version needs nbformat."""
        file, caller = Path(fname), self.compile.cell_name
        for cell in code_cells(file.read_bytes()):
            self.compile.cell_name = f"{file.name}, {cell.name}"
            if _SKIP_TAG not in cell.tags and not self.run_cell(cell.source).success:
                break
        self.compile.cell_name = caller

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Ignore a line such as `%matplotlib inline`, and keep the windowless backend."""
        return None, "agg"

    def ask_exit(self) -> None:
        """Handle a call of `exit()`."""
        raise SystemExit

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Record the first error, even one that a magic such as `%%capture` would hide."""
        self._error = self._error or sys.exception()

    showsyntaxerror = showindentationerror = showtraceback

    def run_notebook(
        self, program: Program, cell_seconds: float, left_out: Mapping[int, str]
    ) -> tuple[dict[Cell, AgentError], tuple[int, ...]]:
        """Return the error of each failed cell, and the numbers of the cells tagged to skip."""
        cells = code_cells(program.content)
        tagged = tuple(cell.number for cell in cells if _SKIP_TAG in cell.tags)
        failures = {}
        for cell in cells:
            if cell.number in left_out:
                failures[cell] = AgentError(f"{cell.name} {left_out[cell.number]}")
            elif cell.number not in tagged:
                begin_step(cell.number, cell_seconds + _SECONDS_TO_STOP)
                if failure := self._run(cell, Path(program.place).name, cell_seconds):
                    failures[cell] = failure
        begin_step(None, cell_seconds)
        return failures, tagged

    def _run(self, cell: Cell, notebook: str, seconds: float) -> AgentError | None:
        self.compile.cell_name, self._error = f"{notebook}, {cell.name}", None
        with _interrupted_after(seconds) as interrupted:
            # Quitting a debugger bypasses `showtraceback`, and shows only in the result.
            raised = self.run_cell(cell.source).error_in_exec
            self._error = self._error or raised
        if interrupted.is_set():
            return AgentError(f"{cell.name} was stopped after {seconds:g} s")
        return None if self._error is None else error_from(self._error, f"{cell.name} raised ")


@contextlib.contextmanager
def _interrupted_after(seconds: float) -> Iterator[threading.Event]:
    """Send SIGINT after `seconds`, like Jupyter's stop button. The event is set if it fired."""
    interrupted = threading.Event()

    def interrupt() -> None:
        interrupted.set()
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Timer(seconds, interrupt)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        if math.isfinite(seconds):
            timer.start()
        yield interrupted
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    timer.cancel()
