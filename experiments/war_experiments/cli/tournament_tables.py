"""A `Tournament` or a `Download` as lines for the terminal."""

from collections import defaultdict
from collections.abc import Sequence

from rich.cells import cell_len
from rich.table import Column
from rich.text import Text

from war_experiments.cli.tables import (
    Lines,
    describe_setting,
    interval_text,
    labelled_scores,
    legend,
    score_table,
)
from war_experiments.output.columns import in_columns, number_column
from war_experiments.output.names import printable, shorten_names
from war_experiments.tournaments.hand_ins.download import Download
from war_experiments.tournaments.notes import cause_of
from war_experiments.tournaments.results import Standing, Tournament

_WIDTH = 100
_FIGURES = 44  # The width of a row between its label and its verdict.


def download_lines(download: Download) -> Lines:
    yield download.summary()
    for hand_in in download.hand_ins:
        heading = hand_in.name
        if hand_in.student_id:
            heading += f", id {hand_in.student_id}"
        if hand_in.attempts > 1:
            heading += f", {hand_in.attempts} attempts"
        yield from ("", Text(printable(heading), "bold"))
        if hand_in.scored:
            yield Text(printable(f"  scored   {hand_in.scored}"), "green")
        else:
            yield Text(printable(f"  no score: {hand_in.problem}"), "red")
        others = [file for file in hand_in.files if file != hand_in.scored]
        yield from (Text(printable(f"  also     {file}")) for file in others)
        yield from (Text(printable(f"  note     {remark}"), "yellow") for remark in hand_in.remarks)
    if download.skipped:
        yield from ("", Text("Skipped", "bold"))
        yield from (Text(printable(f"  {path}: {reason}")) for path, reason in download.skipped)


def tournament_lines(played: Tournament) -> Lines:
    yield from (download.summary() for download in played.downloads)
    opponents = f"against {played.against}" if played.against else "against each other"
    yield (
        f"{len(played.standings)} agents {opponents} under "
        f"{describe_setting(played.rules, played.peek_rate)}, seed {played.seed}. The intervals "
        "hold all together. A rank is one more than the number of agents that are surely better."
    )
    results = [pairing.result for pairing in played.pairings if pairing.result]
    room = _WIDTH - _FIGURES - max([len("verdict"), *(len(row.words()) for row in results)])
    if results and played.against is None:
        yield ""
        yield from _duels(played, room)

    ranked = [standing for standing in played.standings if standing.rank]
    show_level = any(standing.observation_level != "table" for standing in ranked)
    other_columns = 14 if show_level else 6  # The widths of "rank" and "sees".
    names = _names(played, room - other_columns if played.against else 40)
    if honest := [standing for standing in ranked if not standing.peeks]:
        yield ""
        yield from _ranking(played, honest, names, show_level)
    if peekers := [standing for standing in ranked if standing.peeks]:
        yield from ("", "These peek at their face-down cards, so they are ranked apart:", "")
        yield from _ranking(played, peekers, names, show_level)
    if failed := [standing for standing in played.standings if standing.error]:
        width = max(cell_len(names[standing.agent]) for standing in failed)
        causes = Column(style="red", max_width=_WIDTH - width - 8, overflow="fold")
        rows = (["   -", names[row.agent], f"error: {cause_of(row)}"] for row in failed)
        yield ""
        yield from in_columns([Column(), Column(), causes], rows)
    if results:
        yield from ("", legend(results[0]))
    yield from _caveats(played, names)


def _names(played: Tournament, width: int) -> dict[str, str]:
    shown = played.shown_as()
    return dict(zip(shown, shorten_names(list(shown.values()), width), strict=True))


def _duels(played: Tournament, room: int) -> Lines:
    """A round robin's rows, with the longest names that fit."""
    marks = {row.agent: " (peeks)" if row.peeks else "" for row in played.standings}
    for width in range(room, 0, -1):
        names = {agent: name + marks[agent] for agent, name in _names(played, width).items()}
        rows = [
            (f"{names[pairing.agent]} v {names[pairing.opponent]}", pairing.result)
            for pairing in played.pairings
            if pairing.result
        ]
        if max(cell_len(label) for label, _ in rows) <= room:
            break
    return score_table("duel", rows)


def _ranking(
    played: Tournament, standings: Sequence[Standing], names: dict[str, str], show_level: bool
) -> Lines:
    headings = [number_column("rank"), Column("agent")]
    labels = {row.agent: [str(row.rank), names[row.agent]] for row in standings}
    if show_level:
        headings.append(Column("sees"))
        for row in standings:
            labels[row.agent].append(str(row.observation_level))
    if played.against:
        rows = [
            (labels[pairing.agent], pairing.result)
            for pairing in played.pairings
            if pairing.result and pairing.agent in labels
        ]
        return labelled_scores(headings, rows)
    means = (
        [*labels[row.agent], f"{row.score:.2%}", interval_text(row.low or 0, row.high or 0)]
        for row in standings
    )
    return in_columns([*headings, number_column("mean score"), "interval"], means)


def _caveats(played: Tournament, names: dict[str, str]) -> Lines:
    games_needed: list[int] = []
    for pairing in played.pairings:
        if result := pairing.result:
            opponent = "" if played.against else f" v {names[pairing.opponent]}"
            yield from (f"{names[pairing.agent]}{opponent}: {text}" for text in result.caveats())
            if result.games_to_settle:
                games_needed.append(result.games_to_settle)
    remarks = defaultdict[str, list[str]](list)
    for standing in played.standings:
        name = names[standing.agent]
        yield from (f"{name}: {cell}, so it was passed over." for cell in standing.passed_over)
        for remark in standing.remarks:
            remarks[remark].append(name)
    # Files that came with the task get the same remark from everyone.
    yield from (f"{', '.join(students)}: {remark}." for remark, students in remarks.items())
    if games_needed:
        yield f"About {max(games_needed):,} games for each duel would settle the undecided ones."
