"""Results as lines for the terminal."""

import math
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from rich.cells import cell_len
from rich.text import Text

from war_env.rules import describe_rules
from war_experiments.baseline_table import NoEdge
from war_experiments.cli.terminal import new_console
from war_experiments.output.names import padded, plain, told_apart
from war_experiments.output.tournament_files import cause_of
from war_experiments.proof import TRUST, Proof
from war_experiments.results import DuelResult, Estimate
from war_experiments.stats.verdicts import points
from war_experiments.tournaments import Tournament

Lines: TypeAlias = Iterator[Text | str]

_COLOURS = {"no_edge": "green", "better": "cyan", "worse": "magenta", "undecided": "yellow"}
_COLUMNS = 100
_FIGURES = 44  # The columns of a row between its label and its verdict.
_HALF = 9  # The picture has so many cells on each side of the fair line.


def score_table(
    heading: str, rows: Sequence[tuple[str, Estimate]], withheld: bool = False
) -> Lines:
    """A row for each estimate: its label, score, interval, picture and verdict."""
    fair, margin = rows[0][1].fair, rows[0][1].margin
    farthest = max(max(fair - row.low, row.high - fair) for _, row in rows)
    reach = (
        margin * _HALF / 6 if farthest <= margin * _HALF / 6 else math.ceil(farthest * 100) / 100
    )
    labels = [plain(label) for label, _ in rows]
    width = max(8, len(heading), *map(cell_len, labels))
    scale = f"-{100 * reach:<6.3g}fair{f'+{100 * reach:.3g}':>8}"
    yield Text(f"{heading:{width}}  {'score':>6}  {'interval':^11}  {scale}  verdict", "bold")
    for label, (_, row) in zip(labels, rows, strict=True):
        interval = f"{_percent(row.low)}–{_percent(row.high)}"
        yield Text.assemble(
            f"{padded(label, width)}  {_percent(row.score):>5}%  {interval:>11}  ",
            _picture(row, reach),
            "  ",
            ("withheld", "red") if withheld else (row.words(), _COLOURS[row.verdict]),
        )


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


def _legend(row: Estimate) -> str:
    return (
        f"A win scores 100%, and {100 * row.fair:.4g}% is fair. ● is the score, "
        f"─ its 95% interval, │ fair and ┊ ±{points(row.margin)}."
    )


def _setting(played: DuelResult | Tournament) -> str:
    rate = f", peek_rate={played.peek_rate:g}" if played.peek_rate != 1 else ""
    return describe_rules(played.rules) + rate


def duel_lines(result: DuelResult) -> Lines:
    yield (
        f"{result.agent} against {result.opponent} under {_setting(result)}: "
        f"{result.games:,} games, seed {result.seed}."
    )
    yield ""
    yield from score_table("agent", [(result.agent, result)])
    yield ""
    yield _legend(result)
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
    first, (lead, *rest) = found.rows[0], found.conclusion()
    yield lead
    yield from _failed_war(found.proof) if found.broken else ()
    yield ""
    games = " to ".join(
        dict.fromkeys(f"{end(r.games for r in found.rows):,}" for end in (min, max))
    )
    yield (
        f"Each strategy below plays {games} games against random under "
        f"{describe_rules(found.rules)} (seed {found.seed}). {_legend(first)}"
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


def tournament_lines(played: Tournament) -> Lines:
    results = [(pairing, pairing.result) for pairing in played.pairings if pairing.result]
    opponents = f"against {played.against}" if played.against else "against each other"
    yield (
        f"{len(played.standings)} agents {opponents} under {_setting(played)}, "
        f"seed {played.seed}. The intervals hold all together. A rank is one more than the number "
        "of agents that are surely better."
    )
    ranked = [standing for standing in played.standings if standing.rank]
    room = _COLUMNS - _FIGURES - max([len("verdict"), *(len(own.words()) for _, own in results)])
    sees = any(own.observation_level != "table" for own in ranked)

    def fitted(width: int) -> dict[str, str]:
        shown = played.shown_as()
        return dict(zip(shown, told_apart(list(shown.values()), width), strict=True))

    names = fitted(room - 6 - 8 * sees if played.against else 40)
    width = max(5, *map(cell_len, names.values()))
    heading = f"rank  {'agent':{width}}" + "  sees  " * sees
    labels = {
        s.agent: f"{s.rank:4}  {padded(names[s.agent], width)}"
        + f"  {s.observation_level:6}" * sees
        for s in ranked
    }
    if results:
        yield ""
    if results and played.against:
        yield from score_table(heading, [(labels[one.agent], result) for one, result in results])
    elif results:
        for short in map(fitted, range(room, 0, -1)):
            rows = [(f"{short[one.agent]} v {short[one.opponent]}", own) for one, own in results]
            if max(cell_len(label) for label, _ in rows) <= room:
                break
        yield from score_table("duel", rows)
        yield from ("", Text(f"{heading}  mean score  interval", "bold")) if ranked else ()
        for s in ranked:
            interval = f"{_percent(s.low or 0)}–{_percent(s.high or 0)}"
            yield Text(f"{labels[s.agent]}  {s.score:10.2%}  {interval}")
    for standing in played.standings:
        start = f"   -  {padded(names[standing.agent], width)}  "
        cause = Text(f"error: {cause_of(standing)}" if standing.error else "")
        for line in cause.wrap(new_console(), _COLUMNS - width - 8) if cause else ():
            yield Text.assemble(start, (line.plain, "red"))
            start = " " * (width + 8)
    if results:
        yield ""
        yield _legend(results[0][1])
    for pairing, result in results:
        name = names[pairing.agent] + ("" if played.against else f" v {names[pairing.opponent]}")
        yield from (f"{name}: {caveat}" for caveat in result.caveats())
    if needed := [result.games_to_settle for _, result in results if result.games_to_settle]:
        yield f"About {max(needed):,} games for each duel would settle the undecided ones."
