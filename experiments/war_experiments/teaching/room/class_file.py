"""Opening a class's SQLite file: its tables, migrations and integrity check."""

import json
import os
import secrets
import sqlite3
from pathlib import Path

from war_env.support.checks import InputError
from war_env.support.files import check_format, check_writable
from war_experiments.teaching.room.nicknames import folded

CLASS_FORMAT = 3
_APPLICATION_ID = int.from_bytes(b"WAR!")
# Without vowels, so that it spells nothing, and without letters that look like others.
_CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
_STUDENT = "student REFERENCES students ON DELETE CASCADE"
_FORMAT_1 = (
    "CREATE TABLE room (name, code, secret, seed, step, chapter)",
    "CREATE TABLE students "
    "(id INTEGER PRIMARY KEY AUTOINCREMENT, token UNIQUE, nickname, folded UNIQUE)",
    f"CREATE TABLE answers ({_STUDENT}, name, version, value, PRIMARY KEY (student, name))",
    f"CREATE TABLE scores ({_STUDENT}, round, value, PRIMARY KEY (student, round))",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)
_TO_FORMAT_2 = (
    # The address that the teacher chose, and whether it was not among this machine's.
    "ALTER TABLE room ADD COLUMN address",
    "ALTER TABLE room ADD COLUMN address_is_foreign DEFAULT 0",
    "ALTER TABLE students ADD COLUMN removed DEFAULT 0",
    # The token of a phone that asks to continue as this student.
    "ALTER TABLE students ADD COLUMN asking_token",
    "UPDATE OR IGNORE students SET folded = fold(nickname)",
    f"CREATE TABLE places ({_STUDENT}, value, PRIMARY KEY (student))",
    "PRAGMA user_version = 2",
)
_TO_FORMAT_3 = (
    f"CREATE TABLE predictions ({_STUDENT}, system, wins, is_late, PRIMARY KEY (student, system))",
    # Format 2 had one prediction, beside the scored system: the entry, which sorts first, if any.
    "INSERT INTO predictions SELECT student, (SELECT value FROM answers "
    "WHERE student = old.student AND name IN ('entry', 'system') ORDER BY name), "
    "CAST(value AS INTEGER), 0 FROM answers AS old WHERE name = 'prediction'",
    "DELETE FROM answers WHERE name = 'prediction'",
    "PRAGMA user_version = 3",
)


def open_class(path: str | os.PathLike[str], seed: int) -> tuple[sqlite3.Connection, bool]:
    """Open the class in this file, or create one with this seed. Also return whether it existed."""
    check_writable(path)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if not Path(path).exists():
        Path(path).touch(0o600)  # It holds the teacher's secret.
    database = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
    database.row_factory = sqlite3.Row
    try:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        resumed = bool(database.execute("SELECT 1 FROM sqlite_master").fetchall())
        _migrate(database, _checked_format(database, path) if resumed else 0, seed)
    except InputError:
        database.close()
        raise
    except (sqlite3.Error, ValueError) as error:
        database.close()
        raise InputError(f"cannot open {path}: {_cause(error)}; give another --file") from None
    return database, resumed


def _checked_format(database: sqlite3.Connection, path: str | os.PathLike[str]) -> int:
    """Read the whole file, so that damage shows now and not in front of the class."""
    application, stored_format = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version")
    )
    stored = {"format": stored_format} if application == _APPLICATION_ID else None
    check_format(stored, CLASS_FORMAT, os.fspath(path))
    if database.execute("PRAGMA integrity_check(1)").fetchall()[0][0] != "ok":
        raise ValueError("SQLite's check failed")
    # SQLite's check does not look inside long values.
    for table in ("answers", "scores", "places") if stored_format > 1 else ("answers", "scores"):
        for (value,) in database.execute(f"SELECT value FROM {table}").fetchall():
            json.loads(value)
    return int(stored_format)


def _migrate(database: sqlite3.Connection, stored_format: int, seed: int) -> None:
    # With these settings a commit does not wait for the disk, yet survives a crash of this process.
    for setting in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
        database.execute(f"PRAGMA {setting}").fetchall()
    database.create_function("fold", 1, folded)
    database.execute("BEGIN")
    if stored_format < 1:
        for statement in _FORMAT_1:
            database.execute(statement)
        code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(5))
        room = secrets.token_hex(4), code, secrets.token_urlsafe(16), str(seed)
        database.execute("INSERT INTO room VALUES (?, ?, ?, ?, 0, 0)", room)
    for new_format, statements in ((2, _TO_FORMAT_2), (3, _TO_FORMAT_3)):
        for statement in statements if stored_format < new_format else ():
            database.execute(statement)
    database.execute("COMMIT")


def _cause(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_BUSY":
        return "another `war class` is using it"
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return f"the disk is full or failing ({error})"
    return f"it is no class, or is damaged ({error})"
