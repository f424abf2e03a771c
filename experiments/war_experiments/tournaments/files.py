"""The files that `war tournament --out` writes for the teacher, the projector and each student."""

import contextlib
from pathlib import Path

from war_env.rules import describe_rules
from war_env.support.files import write_atomically
from war_experiments.output.csv_file import write_csv
from war_experiments.output.earlier_results import move_aside
from war_experiments.tournaments.leaderboard import leaderboard_page
from war_experiments.tournaments.notes import file_names, note_for
from war_experiments.tournaments.results import Tournament

FILES = ("tournament.csv", "tournament.png", "leaderboard.html")
_STANDINGS = "standings.csv"
_STANDINGS_KEYS = ("name", "agent", "score", "low", "high", "rank", "error")


def write_files(played: Tournament, folder: Path) -> None:
    """If one file cannot be written, the others still are."""
    from war_experiments.tournaments import heat_map  # Matplotlib is slow to import.

    table, picture, page = (folder / name for name in FILES)
    settings = {
        "rules": describe_rules(played.rules),
        "peek_rate": played.peek_rate,
        "seed": played.seed,
    }
    notes = [folder / "notes" / name for name in file_names(played.standings)]
    earlier_notes = [file.relative_to(folder) for file in folder.glob("notes/*.txt")]
    move_aside(folder, [*FILES, _STANDINGS, *earlier_notes])
    with contextlib.ExitStack() as writes:  # Runs every callback, last first, even if one raises.
        writes.callback(lambda: heat_map.plot_tournament(played).save(picture))
        for file, standing in zip(notes, played.standings, strict=True):
            writes.callback(write_atomically, file, note_for(played, standing))
        writes.callback(write_atomically, page, leaderboard_page(played))
        if played.against is None:  # tournament.csv then has a row per pair, not per student.
            rows = [
                {key: getattr(row, key) for key in _STANDINGS_KEYS} | row.columns() | settings
                for row in played.standings
            ]
            writes.callback(write_csv, folder / _STANDINGS, rows)
        writes.callback(write_csv, table, [row | settings for row in played.rows()])
