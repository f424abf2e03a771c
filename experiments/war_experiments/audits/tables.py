"""An audit's findings as lines of text, for the terminal and for `print`."""

from collections.abc import Iterator, Sequence

from rich.table import Column
from rich.text import Text

from war_experiments.audits.records import Check
from war_experiments.audits.sensitivity import Rung, describe_ladder
from war_experiments.output.columns import in_columns, number_column
from war_experiments.output.names import printable

_COLOURS = {"pass": "green", "fail": "bold red", "skipped": "yellow"}
_STATUS_WIDTH, _NAME_WIDTH, _GAPS = 7, 17, 4


def finding_lines(
    checks: Sequence[Check], ladder: Sequence[Rung], conclusion: str, output: str, width: int
) -> Iterator[Text | str]:
    """The checks, failures first, and any ladder. No cause or remedy is given twice."""
    yield from _output_lines(output)
    shown = {text for check in checks for text in (check.cause, check.remedy) if text in conclusion}
    for check in sorted(checks, key=lambda check: check.status != "fail"):
        cause = (
            "As above." if check.cause and check.cause in shown and check.applies else check.cause
        )
        yield from _check_lines(check, cause, "" if check.remedy in shown else check.remedy, width)
        shown.add(check.remedy)
    for check in checks:  # Not sooner, since it could push a fault off the first screen.
        if check.output:
            yield from ("", "The last lines that it printed:")
            yield from _output_lines(check.output)
    if ladder:
        yield ""
        yield from _ladder_lines(ladder)
        yield from ("", describe_ladder(ladder))


def status_word(check: Check) -> str:
    return "waived" if check.waived else check.status


def _check_lines(check: Check, cause: str, remedy: str, width: int) -> Iterator[Text]:
    colour = _COLOURS[check.status] if check.applies else "dim"
    sentences = (cause, colour), (remedy, ""), (check.finding, "dim" if cause else "")
    message = Text("\n").join(Text(printable(text), style) for text, style in sentences if text)
    message_width = max(width - _STATUS_WIDTH - _NAME_WIDTH - _GAPS, 24)
    columns = [
        Column(min_width=_STATUS_WIDTH),
        Column(min_width=_NAME_WIDTH),
        Column(max_width=message_width, overflow="fold"),
    ]
    return in_columns(columns, [[Text(status_word(check), colour), check.name, message]])


def _output_lines(output: str) -> Iterator[Text]:
    return (Text(f"    | {printable(line)}", "dim") for line in output.splitlines())


def _ladder_lines(ladder: Sequence[Rung]) -> Iterator[Text]:
    headings = ("peek_rate", "planted", "recovered", "95% interval")
    rows = (
        [
            f"{rung.peek_rate:g}",
            f"{100 * rung.planted:.1f}",
            f"{100 * rung.recovered:z.1f}",
            f"{100 * rung.low:z.1f} to {100 * rung.high:z.1f}",
            "yes" if rung.found else "no",
        ]
        for rung in ladder
    )
    return in_columns([*map(number_column, headings), "found"], rows)
