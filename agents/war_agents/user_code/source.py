"""From the bytes of a user's file to its Python source, or to its cells."""

import contextlib
import importlib.util
import json
import re
from dataclasses import dataclass

import charset_normalizer

from war_env import AgentError

CODE_SUFFIXES = (".py", ".py.txt", ".ipynb", ".ipynb.txt", ".ipynb.json")
# What editors on Windows save as. Among all code pages, a short file is too often misread.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ENCODINGS += ["gb18030", "cp932", "cp949", "cp1251"]
_NOTEBOOKS_START = re.compile(rb'\s*\{\s*"(cells|metadata|nbformat)"\s*:')
_DEFINES_STRATEGY = re.compile(r"^ ?(def|class) +strategy\b|^strategy *(:.*)?=", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """A notebook's code cell."""

    number: int
    """Its place among the code cells, from 1."""
    source: str
    shown_as: int | None
    """The number in brackets that Jupyter shows beside it, if it has been run."""
    tags: tuple[str, ...]

    @property
    def name(self) -> str:
        differs = self.shown_as not in (None, self.number)
        return f"cell {self.number}" + (f" [{self.shown_as}]" if differs else "")


def is_code(name: str) -> bool:
    return name.lower().endswith(CODE_SUFFIXES)


def is_notebook(content: bytes, name: str) -> bool:
    """By its name or its start, since a notebook that was renamed to .py is still one."""
    return ".ipynb" in name[-11:].lower() or bool(_NOTEBOOKS_START.match(content))


def defines_strategy(content: bytes, name: str) -> bool:
    """By its text, so that a strategy with a typo still counts, and gets its own error."""
    try:
        cells = [cell.source for cell in code_cells(content)]
        sources = [cell for cell in cells if not cell.startswith(("%%writefile", "%%script"))]
    except AgentError:
        sources = python_sources(content, name)
    return any(_DEFINES_STRATEGY.search(source) for source in sources)


def text_of(content: bytes) -> str:
    """A file's text, with plain line ends."""
    if not content.startswith((b"{\\rtf", b"PK\x03\x04", b"%PDF")):
        # What Python can run is read as Python reads it. A guess takes "ÄÖÜ" in UTF-8 for Korean.
        with contextlib.suppress(SyntaxError, UnicodeDecodeError):
            if b"\0" not in content:
                return importlib.util.decode_source(content)
        reading = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
        if reading is not None:
            return str(reading).replace("\r\n", "\n").replace("\r", "\n")
    raise AgentError("it is a document, not plain text; save it as plain text, in UTF-8")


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
    """A file's source, or that of each cell as plain Python; none if it cannot be read."""
    try:
        if not is_notebook(content, name):
            return [text_of(content)]
        return [without_magics(cell.source) for cell in code_cells(content)]
    except AgentError:  # Running it says what is wrong.
        return []


def without_magics(source: str) -> str:
    """The plain Python that IPython makes of a source with magics or shell lines."""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return str(TransformerManager().transform_cell(source))
    except Exception:  # Running it says what is wrong.
        return source
