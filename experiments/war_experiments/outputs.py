"""Results as JSON and CSV, and users' names made safe to show."""

import csv
import dataclasses
import io
import json
import os
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from war_env import Rules, __version__
from war_env.files import write_atomically

FORMAT = 1


def plain(text: object) -> str:
    """Text on one line, with the characters that steer a terminal or reorder a page spelt out."""
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        else char
        for char in str(text)
    )


def json_text(rules: Rules, seed: int | None, **content: Any) -> str:
    """One JSON object, with the keys that every command's has."""
    header = {"format": FORMAT, "version": __version__, "rules": rules, "seed": seed}
    return json.dumps(header | content, default=dataclasses.asdict, indent=2, allow_nan=False)


def write_csv(path: str | os.PathLike[str], rows: Sequence[Mapping[str, Any]]) -> None:
    """Write rows with a last column `format`. Missing values are empty cells."""
    columns = [*dict.fromkeys(key for row in rows for key in row), "format"]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows({**{k: _cell(v) for k, v in row.items()}, "format": FORMAT} for row in rows)
    content = text.getvalue()
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    write_atomically(path, content.encode("ascii" if content.isascii() else "utf-8-sig"))


def _cell(value: Any) -> Any:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = plain(value)
    # Where the list separator is a semicolon, a spreadsheet begins a new cell after each.
    parts = [
        f"'{part}" if part.lstrip(' "')[:1] in tuple("=+-@") else part for part in text.split(";")
    ]
    return ";".join(parts)
