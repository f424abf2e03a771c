"""A class in one SQLite file. Whatever a method has returned from survives a killed server."""

import contextlib
import hashlib
import json
import os
import secrets
import sqlite3
import threading
import time
import unicodedata
from pathlib import Path
from typing import Any

from war_env._support.checks import InputError
from war_env._support.files import check_format, check_writable

CLASS_FORMAT = 1
MOST_STUDENTS = 400
_APPLICATION = int.from_bytes(b"WAR!")
# Without vowels, so that it spells nothing, and without letters that look like others.
_CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
_TABLES = f"""
BEGIN;
CREATE TABLE room (name, code, secret, seed, step, chapter);
CREATE TABLE students (id INTEGER PRIMARY KEY AUTOINCREMENT, token UNIQUE, nickname, folded UNIQUE);
CREATE TABLE answers (
    student REFERENCES students ON DELETE CASCADE, name, version, value, PRIMARY KEY (student, name)
);
CREATE TABLE scores (
    student REFERENCES students ON DELETE CASCADE, round, value, PRIMARY KEY (student, round)
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {CLASS_FORMAT};
"""


class Store:
    def __init__(self, path: str | os.PathLike[str], seed: int) -> None:
        """Open the class in this file, or begin one with this seed."""
        check_writable(path)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        if not Path(path).exists():
            Path(path).touch(0o600)  # It holds the teacher's secret.
        self._lock = threading.RLock()
        self.last_answer = time.monotonic()
        self._db = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        try:
            self._open(path, seed)
        except (sqlite3.Error, InputError) as error:
            self._db.close()
            if isinstance(error, InputError):
                raise
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            cause = (
                "another `war class` is using it"
                if busy
                else f"it is no class, or is damaged ({error})"
            )
            raise InputError(f"cannot open {path}: {cause}; give another --file") from None

    def _open(self, path: str | os.PathLike[str], seed: int) -> None:
        self._run("PRAGMA locking_mode = EXCLUSIVE")
        self.resumed = bool(self._run("SELECT 1 FROM sqlite_master"))
        if self.resumed:
            ours = self._run("PRAGMA application_id")[0][0] == _APPLICATION
            stored = {"format": self._run("PRAGMA user_version")[0][0]} if ours else None
            check_format(stored, CLASS_FORMAT, os.fspath(path))
        # A commit then costs no wait for the disk, and still survives the end of this process.
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
            self._run(f"PRAGMA {setting}")
        if not self.resumed:
            self._db.executescript(_TABLES)
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(5))
            made = secrets.token_hex(4), code, secrets.token_urlsafe(16), str(seed)
            self._run("INSERT INTO room VALUES (?, ?, ?, ?, 0, 0)", *made)
            self._run("COMMIT")
        self.room = dict(self._run("SELECT * FROM room")[0])

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def go_to(self, step: int, chapter: int) -> None:
        """Going back on the projector closes no chapter."""
        chapter = max(chapter, self.room["chapter"])
        self._run("UPDATE room SET step = ?, chapter = ?", step, chapter)
        self.room |= {"step": step, "chapter": chapter}

    def find(self, token: str) -> sqlite3.Row | None:
        found = self._run("SELECT id, nickname FROM students WHERE token = ?", _hashed(token))
        return found[0] if found else None

    def join(self, token: str, nickname: str) -> None:
        """Joining again with the same token changes nothing."""
        folded = unicodedata.normalize("NFKC", nickname).casefold()
        with self._lock:
            if self.find(token):
                return
            if self._run("SELECT count(*) FROM students")[0][0] >= MOST_STUDENTS:
                raise InputError(f"This class is full: it has {MOST_STUDENTS} students.")
            if self._run("SELECT 1 FROM students WHERE folded = ?", folded):
                raise InputError("Somebody has that nickname. Try another.")
            self._run(
                "INSERT INTO students VALUES (NULL, ?, ?, ?)", _hashed(token), nickname, folded
            )

    def remove(self, student: int) -> None:
        self._run("DELETE FROM students WHERE id = ?", student)

    def answer(self, student: int, name: str, version: int, value: Any) -> None:
        """Keep the answer with the highest version, in whatever order they arrive."""
        self.last_answer = time.monotonic()
        self._run(
            "INSERT INTO answers VALUES (?, ?, ?, ?) ON CONFLICT (student, name) DO UPDATE "
            "SET version = excluded.version, value = excluded.value "
            "WHERE excluded.version > version",
            *(student, name, version, json.dumps(value)),
        )

    def score(self, student: int, round_name: str, value: dict[str, Any]) -> None:
        with contextlib.suppress(sqlite3.IntegrityError):  # The student has just been removed.
            self._run(
                "REPLACE INTO scores VALUES (?, ?, ?)", student, round_name, json.dumps(value)
            )

    def students(self) -> list[dict[str, Any]]:
        """Each with `id`, `nickname`, `answers` and `scores`. No score is of a replaced system."""
        with self._lock:
            everyone = self._run("SELECT id, nickname FROM students ORDER BY id")
            answers = self._run("SELECT student, name, value FROM answers")
            scores = self._run("SELECT student, round, value FROM scores")
        found = {row["id"]: {**row, "answers": {}, "scores": {}} for row in everyone}
        for student, name, value in answers:
            found[student]["answers"][name] = json.loads(value)
        for student, name, value in scores:
            score = json.loads(value)
            if score.pop("system") == found[student]["answers"].get(score.pop("answer")):
                found[student]["scores"][name] = score
        return list(found.values())

    def _run(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._db.execute(statement, values).fetchall()


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
