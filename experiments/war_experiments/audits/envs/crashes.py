"""Telling the audit why a script crashed, and at which of its own lines."""

import traceback

from . import callers, ledger

_MAX_LENGTH = 300


def note_crash(error: BaseException) -> None:
    message = " ".join(str(error).split())[:_MAX_LENGTH]
    name = type(error).__name__
    line = callers.scripts_line(traceback.extract_tb(error.__traceback__))
    ledger.leave_note("crash", error=f"{name}: {message}" if message else name, line=line)
