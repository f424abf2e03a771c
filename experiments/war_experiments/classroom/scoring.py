"""Scoring the class's systems on the real engine, the most urgent first."""

import threading
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from war_env._support.seeds import derive
from war_experiments.classroom.store import Store
from war_experiments.classroom.systems import System
from war_experiments.duels import duel
from war_experiments.running.chunks import compile_now


class _Round(NamedTuple):
    name: str
    answer: str
    rules: str
    games: int
    chapter: int


# The long round is played ever longer, on fresh deals, so that the class sees its intervals close.
_ROUNDS = (
    _Round("ordered", "ordered", "ordered", 4_000, 7),
    _Round("first", "entry", "choose", 100, 2),
    _Round("second", "entry", "choose", 100, 2),
    *(_Round("long", "entry", "choose", games, 3) for games in (1_000, 10_000, 100_000, 400_000)),
)


def keep_scoring(store: Store, stop: threading.Event) -> None:
    compile_now()
    while not stop.is_set():
        look_again = time.monotonic() + 1
        for student, own in _due(store):
            _let_answers_by(store)
            system = student["answers"][own.answer]
            # Each student has luck of their own, and the same again after a restart.
            seed = derive(int(store.room["seed"]), student["id"], own.name, own.games)
            result = duel(System.read(system), "random", own.rules, own.games, seed, workers=1)
            store.score(
                student["id"], own.name, result.figures() | {"answer": own.answer, "system": system}
            )
            if stop.is_set() or time.monotonic() > look_again:
                break
        else:
            stop.wait(0.3)


def _let_answers_by(store: Store) -> None:
    """Scoring holds Python's lock, which would slow a rush of answers tenfold."""
    for _ in range(20):
        if time.monotonic() - store.last_answer > 0.025:
            return
        time.sleep(0.025)


def _due(store: Store) -> Iterator[tuple[dict[str, Any], _Round]]:
    students = store.students()
    for own in _ROUNDS:
        for student in students if own.chapter <= store.room["chapter"] else ():
            played = student["scores"].get(own.name, {}).get("games", 0)
            # A system that came too late for the podium still plays the long round.
            late = own.name == "long" and own.answer not in student["answers"]
            due = own._replace(answer="system") if late else own
            if due.answer in student["answers"] and played < own.games:
                yield student, due


def class_rows(store: Store) -> list[dict[str, Any]]:
    """A row for each student, for the CSV file."""
    rows = []
    for student in store.students():
        answers, game = student["answers"], student["answers"].get("game", {})
        row = {
            "nickname": student["nickname"],
            "wars": game.get("wars"),
            "wars_won": game.get("won"),
        }
        row |= {
            f"card_{slot + 1}": picks for slot, picks in enumerate(game.get("slots", [None] * 4))
        }
        row |= {name: answers.get(name) for name in ("control", "prediction")}
        row["found_the_mark"] = answers.get("mark")
        scored = "entry" if "entry" in answers else "system"
        for column, name in (("system", scored), ("ordered_system", "ordered")):
            row[column] = str(System.read(answers[name])) if name in answers else None
        for name in ("first", "second", "long", "ordered"):
            score = student["scores"].get(name, {})
            row |= {f"{name}_{key}": score.get(key) for key in ("score", "low", "high", "games")}
        rows.append(row)
    return rows
