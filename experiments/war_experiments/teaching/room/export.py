"""The class as a CSV file."""

from typing import Any

from war_experiments.output.csv_file import csv_content
from war_experiments.teaching.room.course import counted_system
from war_experiments.teaching.room.store import Store
from war_experiments.teaching.room.systems import System

_CSV_FORMAT = 2
# `csv_content` escapes zero-width joiners, which would break an emoji. So the joiners are swapped
# for two Unicode noncharacters (reserved for internal use) and swapped back afterwards.
_JOINERS, _PLACEHOLDERS = "\u200c\u200d", "\ufdd0\ufdd1"


def class_csv(store: Store) -> bytes:
    rows = class_rows(store)
    if not rows:
        blank = _row({"nickname": "", "answers": {}, "scores": {}})
        return csv_content([blank], _CSV_FORMAT).splitlines(keepends=True)[0]
    for row in rows:
        row["nickname"] = row["nickname"].translate(str.maketrans(_JOINERS, _PLACEHOLDERS))
    text = csv_content(rows, _CSV_FORMAT).decode()
    return text.translate(str.maketrans(_PLACEHOLDERS, _JOINERS)).encode()


def class_rows(store: Store) -> list[dict[str, Any]]:
    return [_row(student) for student in store.students()]


def _row(student: dict[str, Any]) -> dict[str, Any]:
    answers, game = student["answers"], student["answers"].get("game", {})
    row = {"nickname": student["nickname"], "wars": game.get("wars"), "wars_won": game.get("won")}
    row |= {f"card_{slot + 1}": picks for slot, picks in enumerate(game.get("slots", [None] * 4))}
    row |= {name: answers.get(name) for name in ("control", "prediction")}
    row["found_the_mark"] = answers.get("mark")
    systems = {"system": counted_system(answers), "ordered_system": answers.get("ordered")}
    row |= {column: system and str(System.read(system)) for column, system in systems.items()}
    for name in ("first", "second", "long", "ordered"):
        score = student["scores"].get(name, {})
        row |= {f"{name}_{key}": score.get(key) for key in ("score", "low", "high", "games")}
    return row
