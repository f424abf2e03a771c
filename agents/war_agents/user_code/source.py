"""From the bytes of a user's file to its Python source, or to its cells."""

import importlib.util
import json
import re
from dataclasses import dataclass

from war_env import AgentError
from war_env.support.extras import require

CODE_SUFFIXES = (".py", ".py.txt", ".ipynb", ".ipynb.txt", ".ipynb.json")
_NOTEBOOKS_START = re.compile(rb'\s*\{\s*"(cells|metadata|nbformat)"\s*:')
_WRITES_A_FILE = re.compile(r"""\s*%%(writefile|file) +(-\S+ +)*["']?(?P<file>.+\.py)""")
_DEFINES_STRATEGY = re.compile(r"^ ?(def|class) +strategy\b|^strategy *(:.*)?=", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """A notebook's code cell."""

    number: int
    """Its position among the code cells, from 1."""
    source: str
    shown_as: int | None
    """The execution count that Jupyter shows beside the cell; None if it has not been run."""
    tags: tuple[str, ...]

    @property
    def name(self) -> str:
        if self.shown_as in (None, self.number):
            return f"cell {self.number}"
        return f"cell {self.number} [{self.shown_as}]"

    @property
    def strategy_file(self) -> str | None:
        """The file that the cell writes with `%%writefile`, if that file defines `strategy`."""
        found = _WRITES_A_FILE.match(self.source)
        return found["file"] if found and _DEFINES_STRATEGY.search(self.source) else None


@dataclass(frozen=True)
class CellsNotRun:
    """The cells of a notebook that did not run to their end."""

    passed_over: tuple[str, ...] = ()
    """A message for each cell that raised or timed out."""
    tagged: tuple[int, ...] = ()
    """The numbers of the cells tagged `skip-execution`."""


def is_code(name: str) -> bool:
    return name.lower().endswith(CODE_SUFFIXES)


def is_notebook(content: bytes, name: str) -> bool:
    """Checks the content as well as the name, since a notebook may have been renamed to .py."""
    return ".ipynb" in name[-11:].lower() or bool(_NOTEBOOKS_START.match(content))


def defines_strategy(content: bytes, name: str) -> bool:
    """Searches the text, so that a strategy with a syntax error counts and gets its own error."""
    try:
        cells = [cell.source for cell in code_cells(content) if not cell.strategy_file]
        sources = [cell for cell in cells if not cell.startswith("%%script")]
    except AgentError:
        sources = python_sources(content, name)
    return any(_DEFINES_STRATEGY.search(source) for source in sources)


def writes_strategy(content: bytes) -> bool:
    """Whether this is a notebook that writes its strategy to a file."""
    try:
        return any(cell.strategy_file for cell in code_cells(content))
    except AgentError:
        return False


def text_of(content: bytes) -> str:
    """A file's text, as Python reads it."""
    try:
        return importlib.util.decode_source(content)
    except (SyntaxError, UnicodeDecodeError):
        raise AgentError("Python cannot read it; save it as plain text, in UTF-8") from None


def code_cells(content: bytes) -> list[Cell]:
    # Not nbformat: with Jupyter installed, importing it takes over a second.
    try:
        cells = [cell for cell in json.loads(content)["cells"] if cell["cell_type"] == "code"]
        return [
            Cell(
                number,
                "".join(cell["source"]),
                cell.get("execution_count"),
                tuple(cell.get("metadata", {}).get("tags", ())),
            )
            for number, cell in enumerate(cells, 1)
        ]
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise AgentError("it is damaged, or is not a Jupyter notebook") from None


def python_sources(content: bytes, name: str) -> list[str]:
    """A file's source, or each cell's as plain Python. For searching only, never for running.

    A file in an encoding that Python rejects is included. Otherwise another file would be scored in
    its place, and the author would not be told how to save it.
    """
    if not is_notebook(content, name):
        try:
            return [text_of(content).replace("\0", "")]
        except AgentError:
            return [content.decode(errors="ignore").replace("\0", "")]
    try:
        return [without_magics(cell.source) for cell in code_cells(content)]
    except AgentError:  # Running the notebook reports the error.
        return []


def without_magics(source: str) -> str:
    """Translate magics and shell lines to plain Python, as IPython does."""
    transformers = require("IPython.core.inputtransformer2", "classroom")
    try:
        return str(transformers.TransformerManager().transform_cell(source))
    except Exception:  # Running the cell reports the error.
        return source
