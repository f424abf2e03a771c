"""Results as lines for the terminal."""

import math
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from rich.table import Column
from rich.text import Text

from war_env import Rules
from war_env.rules import describe_rules
from war_experiments.duels.results import DuelResult, Estimate
from war_experiments.evidence.conclusion import NoEdge
from war_experiments.evidence.proof import TRUST, Proof
from war_experiments.output.columns import in_columns, number_column
from war_experiments.output.names import printable
from war_experiments.stats.verdicts import points

Lines: TypeAlias = Iterator[Text | str]

_COLOURS = {"no_edge": "green", "better": "cyan", "worse": "magenta", "undecided": "yellow"}
_HALF = 9  # The picture's cells on each side of the fair line.


def score_table(
    heading: str, rows: Sequence[tuple[str, Estimate]], withheld: bool = False
) -> Lines:
    """A row for each estimate: its label, score, interval, picture and verdict."""
    labelled = [([printable(label)], row) for label, row in rows]
    return labelled_scores([Column(heading, min_width=8)], labelled, withheld)


def labelled_scores(
    headings: Sequence[Column | str],
    rows: Sequence[tuple[Sequence[str], Estimate]],
    withheld: bool = False,
) -> Lines:
    """Like `score_table`, with several columns of labels."""
    fair, margin = rows[0][1].fair, rows[0][1].margin
    farthest = max(max(fair - row.low, row.high - fair) for _, row in rows)
    reach = margin * _HALF / 6
    if farthest > reach:
        reach = math.ceil(farthest * 100) / 100
    scale = f"-{100 * reach:<6.3g}fair{f'+{100 * reach:.3g}':>8}"
    figures: list[Column | str] = [
        number_column("score"),
        Column(Text("interval", justify="center")),
        scale,
        "verdict",
    ]
    cells: Iterator[list[Text | str]] = (
        [
            *labels,
            f"{_percent(row.score)}%",
            interval_text(row.low, row.high),
            _picture(row, reach),
            Text("withheld", "red") if withheld else Text(row.words(), _COLOURS[row.verdict]),
        ]
        for labels, row in rows
    )
    return in_columns([*headings, *figures], cells)


def interval_text(low: float, high: float) -> str:
    return f"{_percent(low)}–{_percent(high)}"


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"[:5]


def _picture(row: Estimate, reach: float) -> Text:
    """The interval on a scale of fair ± reach, with the fair line and the margin."""

    def cell(score: float) -> int:
        return _HALF + round((score - row.fair) / reach * _HALF)

    cells, colour = [(" ", "")] * (2 * _HALF + 1), _COLOURS[row.verdict]
    if row.margin <= reach:
        cells[cell(row.fair - row.margin)] = cells[cell(row.fair + row.margin)] = ("┊", "dim")
    for place in range(cell(row.low), cell(row.high) + 1):
        cells[place] = ("─", colour)
    cells[_HALF] = ("│", "")
    cells[cell(row.score)] = ("●", colour)
    return Text.assemble(*cells)


def legend(row: Estimate) -> str:
    return (
        f"A win scores 100%, and {100 * row.fair:.4g}% is fair. ● is the score, "
        f"─ its 95% interval, │ fair and ┊ ±{points(row.margin)}."
    )


def describe_setting(rules: Rules, peek_rate: float) -> str:
    return describe_rules(rules) + (f", peek_rate={peek_rate:g}" if peek_rate != 1 else "")


def duel_lines(result: DuelResult) -> Lines:
    yield (
        f"{result.agent} against {result.opponent} under "
        f"{describe_setting(result.rules, result.peek_rate)}: "
        f"{result.games:,} games, seed {result.seed}."
    )
    yield ""
    yield from score_table("agent", [(result.agent, result)])
    yield ""
    yield legend(result)
    yield from result.caveats()
    if result.games_to_settle:
        yield (
            "Undecided is not the same as no edge. "
            f"About {result.games_to_settle:,} games would settle it, or fewer for a large edge."
        )


def proof_lines(proof: Proof) -> Lines:
    yield str(proof)
    if proof.bound < 0.5:
        yield f"{TRUST} For independent evidence, run war no-edge."
    yield from _failed_war(proof)


def _failed_war(proof: Proof) -> Lines:
    if proof.example:
        yield from ("", "One war that failed:", "")
        yield from (Text(f"  {line}") for line in proof.example)


def no_edge_lines(found: NoEdge) -> Lines:
    lead, *rest = found.conclusion()
    yield lead
    if found.broken:
        yield from _failed_war(found.proof)
    yield ""
    fewest, most = min(row.games for row in found.rows), max(row.games for row in found.rows)
    games = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    yield (
        f"Each strategy below plays {games} games against random under "
        f"{describe_rules(found.rules)} (seed {found.seed}). {legend(found.rows[0])}"
    )
    yield ""
    rows = [(row.agent, row) for row in found.rows]
    rows += [(f"{row.agent} again", row) for row in found.replays]
    yield from score_table("strategy", rows, found.broken)
    yield ""
    peek, counter = (describe_rules(row.rules) for row in found.controls)
    yield (
        f"Can this test see an edge? peek looks at its cards, under {peek}; counter counts them, "
        f"under {counter}. Each plays {found.controls[0].games:,} games."
    )
    yield ""
    yield from score_table("control", [(row.agent, row) for row in found.controls], found.broken)
    yield ""
    yield " ".join(rest or [lead])
