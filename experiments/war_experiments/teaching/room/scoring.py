"""Scoring the class's systems on the real engine, the most urgent first."""

import threading
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from war_env.support.seeds import derive
from war_experiments.duels.chunks import compile_now
from war_experiments.duels.duel import duel
from war_experiments.teaching.room.store import DiskError, Store
from war_experiments.teaching.room.systems import System


class _Round(NamedTuple):
    name: str
    answer: str
    rules: str
    games: int
    chapter: int


# The long round is replayed with more games on fresh deals, so the class sees the intervals narrow.
_ROUNDS = (
    _Round("ordered", "ordered", "ordered", 4_000, 7),
    _Round("first", "entry", "choose", 100, 2),
    _Round("second", "entry", "choose", 100, 2),
    *(_Round("long", "entry", "choose", games, 3) for games in (1_000, 10_000, 100_000, 400_000)),
)


def keep_scoring(store: Store, stop: threading.Event) -> None:
    """Score until `stop` is set. While the disk is full, keep retrying."""
    compile_now()
    while not stop.is_set():
        try:
            if store.disk_error:
                store.save_room()
            has_more = _score_for_a_second(store, stop)
        except DiskError:
            has_more = False
        if not has_more:
            stop.wait(0.3)


def _score_for_a_second(store: Store, stop: threading.Event) -> bool:
    """Stop after a second, in case more urgent work has arrived. Return whether work may remain."""
    deadline = time.monotonic() + 1
    for student, due in _due(store):
        _yield_to_answers(store)
        system = student["answers"][due.answer]
        # The seed differs between students, and is the same after a restart.
        seed = derive(int(store.room["seed"]), student["id"], due.name, due.games)
        result = duel(System.read(system), "random", due.rules, due.games, seed, workers=1)
        score = result.figures() | {"answer": due.answer, "system": system}
        store.score(student["id"], due.name, score)
        if stop.is_set() or time.monotonic() > deadline:
            return True
    return False


def _yield_to_answers(store: Store) -> None:
    """Scoring holds the GIL, which would slow a burst of answers tenfold."""
    for _ in range(20):
        if time.monotonic() - store.last_answer > 0.025:
            return
        time.sleep(0.025)


def _due(store: Store) -> Iterator[tuple[dict[str, Any], _Round]]:
    students = store.students()
    for round_ in _ROUNDS:
        if round_.chapter > store.room["chapter"]:
            continue
        for student in students:
            played = student["scores"].get(round_.name, {}).get("games", 0)
            # A system that has not joined the podium still plays the long round.
            is_late = round_.name == "long" and round_.answer not in student["answers"]
            due = round_._replace(answer="system") if is_late else round_
            if due.answer in student["answers"] and played < due.games:
                yield student, due
