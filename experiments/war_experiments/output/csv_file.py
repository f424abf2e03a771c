"""Rows as a CSV file that a spreadsheet opens safely."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from typing import Any

from war_env.support.files import write_atomically
from war_experiments.output import FORMAT
from war_experiments.output.names import printable


def write_csv(path: str | os.PathLike[str], rows: Sequence[Mapping[str, Any]]) -> None:
    write_atomically(path, csv_content(rows))


def csv_content(rows: Sequence[Mapping[str, Any]], file_format: int = FORMAT) -> bytes:
    """The rows, with a last column `format`. Missing values are empty cells."""
    columns = [*dict.fromkeys(key for row in rows for key in row), "format"]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    for row in rows:
        writer.writerow({key: _cell(value) for key, value in row.items()} | {"format": file_format})
    content = text.getvalue()
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    return content.encode("ascii" if content.isascii() else "utf-8-sig")


def _cell(value: Any) -> Any:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    # Where the list separator is a semicolon, a spreadsheet begins a new cell after each.
    parts = [
        f"'{part}" if part.lstrip(' "')[:1] in tuple("=+-@") else part for part in text.split(";")
    ]
    return ";".join(parts)
