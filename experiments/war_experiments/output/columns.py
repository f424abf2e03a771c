"""Cells in columns, as lines for `terminal.show`."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text


def in_columns(
    columns: Sequence[Column | str], rows: Iterable[Sequence[Text | str]]
) -> Iterator[Text]:
    """A table's lines. They are as long as they need to be, whatever the terminal's width."""
    has_headings = any(isinstance(column, str) or column.header for column in columns)
    table = Table(*columns, box=None, pad_edge=False, show_header=has_headings)
    for row in rows:
        table.add_row(*row)
    console = Console(width=1000, markup=False, emoji=False, highlight=False)
    for line in console.render_lines(table, pad=False):
        yield Text.assemble(*((segment.text, segment.style or "") for segment in line))


def number_column(heading: str = "") -> Column:
    return Column(heading, justify="right")
