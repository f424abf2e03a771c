"""A class's students, answers and scores. Every write survives a killed server."""

import contextlib
import hashlib
import json
import os
import sqlite3
import threading
import time
from typing import Any

from war_env.support.checks import InputError
from war_experiments.teaching.room.class_file import CLASS_FORMAT, open_class
from war_experiments.teaching.room.course import counted_system, takes_entries
from war_experiments.teaching.room.nicknames import folded

_MAX_STUDENTS = 400
_SYSTEMS_AS_ENTRIES = (
    "INTO answers SELECT student, 'entry', version, value FROM answers WHERE name = 'system'"
)


class DiskError(Exception):
    """The class's file cannot be used just now, most likely because the disk is full."""


class NicknameTakenError(InputError):
    """The nickname is in use, possibly by the same student on another phone."""


class Store:
    def __init__(self, path: str | os.PathLike[str], seed: int) -> None:
        """Open the class in this file, or create one with this seed."""
        self._database, self.resumed = open_class(path, seed)
        self._lock = threading.RLock()
        self.last_answer = time.monotonic()
        self.disk_error = ""  # SQLite's last error, until `save_room` succeeds.
        self.room = dict(self._execute("SELECT * FROM room")[0])

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def change_room(self, **changes: Any) -> None:
        """Takes effect even if the disk is full; the scorer retries `save_room` until it works."""
        with self._lock, contextlib.suppress(DiskError):
            self.room |= changes
            self.save_room()

    def save_room(self) -> None:
        with self._lock:
            self._execute(
                "UPDATE room SET step = ?, chapter = ?, address = ?, address_is_foreign = ?",
                *(self.room[key] for key in ("step", "chapter", "address", "address_is_foreign")),
            )
            if takes_entries(self.room["step"], self.room["chapter"]):
                self._execute(f"REPLACE {_SYSTEMS_AS_ENTRIES}")
                self._execute("UPDATE predictions SET is_late = 0")
            # The statements above may have changed nothing. This one always writes to the disk.
            self._execute(f"PRAGMA user_version = {CLASS_FORMAT}")
            self.disk_error = ""

    def admit_late_systems(self) -> None:
        """Give an entry to each student who has a system and no entry. No entry changes."""
        self._execute(f"INSERT OR IGNORE {_SYSTEMS_AS_ENTRIES}")

    def find(self, token: str) -> sqlite3.Row | None:
        found = self._execute(
            "SELECT id, nickname FROM students WHERE token = ? AND NOT removed", _hashed(token)
        )
        return found[0] if found else None

    def join(self, token: str, nickname: str) -> None:
        """Joining again with the same token changes nothing."""
        with self._lock:
            if self.find(token):
                return
            if self._id_by_nickname(nickname) is not None:
                raise NicknameTakenError("Somebody has that nickname. Try another.")
            if (
                self._execute("SELECT count(*) FROM students WHERE NOT removed")[0][0]
                >= _MAX_STUDENTS
            ):
                raise InputError(f"This class is full: it has {_MAX_STUDENTS} students.")
            self._release_token(_hashed(token))
            row = _hashed(token), nickname, folded(nickname)
            self._execute("INSERT INTO students (token, nickname, folded) VALUES (?, ?, ?)", *row)

    def ask_to_return(self, token: str, nickname: str) -> None:
        """Record a phone's request to continue as an existing student. `let_in` grants it."""
        with self._lock:
            if (student := self._id_by_nickname(nickname)) is None:
                raise InputError("Nobody in this class has that nickname.")
            if not self.find(token):
                self._release_token(_hashed(token))
                self._execute(
                    "UPDATE students SET asking_token = ? WHERE id = ?", _hashed(token), student
                )

    def stop_asking(self, token: str) -> None:
        self._execute(
            "UPDATE students SET asking_token = NULL WHERE asking_token = ?", _hashed(token)
        )

    def let_in(self, student: int) -> None:
        """Undo a removal, or hand the student's place to the phone that asked for it."""
        self._execute(
            "UPDATE students SET removed = 0, token = coalesce(asking_token, token), "
            "asking_token = NULL WHERE id = ?",
            student,
        )

    def outsider(self, token: str) -> dict[str, bool]:
        """Whether a phone that is not in the class is `asking` to come back, or was `removed`."""
        hashed = _hashed(token)
        return {
            "asking": bool(self._execute("SELECT 1 FROM students WHERE asking_token = ?", hashed)),
            "removed": bool(self._execute("SELECT 1 FROM students WHERE token = ?", hashed)),
        }

    def turn_away(self, student: int) -> None:
        self._execute("UPDATE students SET asking_token = NULL WHERE id = ?", student)

    def remove(self, student: int) -> None:
        """A soft delete: the student's work stays in the file, so a mistake can be undone."""
        self._execute("UPDATE students SET removed = 1, asking_token = NULL WHERE id = ?", student)

    def answer(self, student: int, name: str, version: int, value: Any) -> None:
        """Keep the answer with the highest version, in whatever order they arrive."""
        self.last_answer = time.monotonic()
        if name == "prediction":
            self._predict(student, version, value)
            return
        is_entry = name == "system" and takes_entries(self.room["step"], self.room["chapter"])
        for stored_name in (name, "entry") if is_entry else (name,):
            self._execute(
                "INSERT INTO answers VALUES (?, ?, ?, ?) ON CONFLICT (student, name) DO UPDATE "
                "SET version = excluded.version, value = excluded.value "
                "WHERE excluded.version > version",
                *(student, stored_name, version, json.dumps(value)),
            )

    def answers(self, student: int) -> dict[str, Any]:
        """The student's answers by name. `prediction` is the one for their counted system."""
        with self._lock:
            rows = self._execute("SELECT name, value FROM answers WHERE student = ?", student)
            predictions = self._execute(
                "SELECT system, wins FROM predictions WHERE student = ? AND NOT is_late", student
            )
        answers = {name: json.loads(value) for name, value in rows}
        for system, wins in predictions:
            if json.loads(system or "null") == counted_system(answers):
                answers["prediction"] = wins
        return answers

    def score(self, student: int, round_name: str, value: dict[str, Any]) -> None:
        self._execute(
            "REPLACE INTO scores VALUES (?, ?, ?)", student, round_name, json.dumps(value)
        )

    def keep_place(self, student: int, place: dict[str, Any]) -> None:
        """Back up the saved state (*place*) of the student's page, in case the browser loses it."""
        self._execute("REPLACE INTO places VALUES (?, ?)", student, json.dumps(place))

    def place(self, student: int) -> Any:
        found = self._execute("SELECT value FROM places WHERE student = ?", student)
        return json.loads(found[0]["value"]) if found else None

    def students(self) -> list[dict[str, Any]]:
        """Dicts of `id`, `nickname`, `answers` and `scores`, without scores of replaced systems."""
        with self._lock:
            everyone = self._execute("SELECT id, nickname, removed FROM students ORDER BY id")
            scores = self._execute("SELECT student, round, value FROM scores")
            found = {
                student: {
                    "id": student,
                    "nickname": nickname,
                    "answers": self.answers(student),
                    "scores": {},
                }
                for student, nickname, _ in everyone
            }
        for student, name, value in scores:
            score = json.loads(value)
            if score.pop("system") == found[student]["answers"].get(score.pop("answer")):
                found[student]["scores"][name] = score
        return [found[student] for student, _, removed in everyone if not removed]

    def returning(self) -> list[dict[str, Any]]:
        return self._students_where("asking_token IS NOT NULL")

    def removed(self) -> list[dict[str, Any]]:
        """Removed students who can be let back in: their phone has not joined under a new name."""
        return self._students_where("removed AND token IS NOT NULL")

    def _predict(self, student: int, version: int, wins: int) -> None:
        """A prediction is for the system that was sent last before it, and is made once.

        It is late if that system has stood on the podium, unless the podium is taken back.
        """
        is_closed = not takes_entries(self.room["step"], self.room["chapter"])
        self._execute(
            "INSERT OR IGNORE INTO predictions SELECT student, value, ?, ? AND EXISTS (SELECT 1 "
            "FROM answers WHERE student = newest.student AND name = 'entry' "
            "AND value = newest.value) FROM answers AS newest "
            "WHERE student = ? AND name = 'system' AND version <= ?",
            *(wins, is_closed, student, version),
        )

    def _students_where(self, condition: str) -> list[dict[str, Any]]:
        rows = self._execute(f"SELECT id, nickname FROM students WHERE {condition} ORDER BY id")
        return [dict(row) for row in rows]

    def _id_by_nickname(self, nickname: str) -> int | None:
        found = self._execute("SELECT id, removed FROM students WHERE folded = ?", folded(nickname))
        if found and found[0]["removed"]:
            raise InputError("Your teacher removed that nickname. Try another.")
        return found[0]["id"] if found else None

    def _release_token(self, hashed_token: str) -> None:
        """A phone stands for one student at a time."""
        for column in ("token", "asking_token"):
            self._execute(f"UPDATE students SET {column} = NULL WHERE {column} = ?", hashed_token)

    def _execute(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            try:
                return self._database.execute(statement, values).fetchall()
            except sqlite3.OperationalError as error:
                self.disk_error = str(error)
                raise DiskError(self.disk_error) from None


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
