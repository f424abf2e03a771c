"""Helpers for stored files, which are written atomically and carry a format number."""

import contextlib
import itertools
import os
import secrets
from pathlib import Path
from typing import Any

from war_env.support.checks import InputError


def write_atomically(
    path: str | os.PathLike[str], content: bytes | str, *, copy_if_locked: bool = True
) -> None:
    """Replace a file in one step, so that a crash leaves the old content or the new.

    Windows refuses to replace a file that another program has open. With `copy_if_locked`, the
    content is then saved in the same folder under another name, which the error gives.
    """
    target = Path(path).resolve()
    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        cause = error.strerror
        if copy_if_locked and isinstance(error, PermissionError) and os.path.exists(temporary):
            spare = temporary.replace(_free_name_beside(target))
            cause = f"another program may have it open, so it was written as {spare.name}"
        raise type(error)(error.errno, cause, os.fspath(path)) from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def _free_name_beside(file: Path) -> Path:
    numbered = (file.with_stem(f"{file.stem}-{number}") for number in itertools.count(2))
    return next(path for path in numbered if not path.exists())


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now, before any long work, if `write_atomically` could not write this file."""
    target = Path(os.path.realpath(path))
    if any(part.is_symlink() for part in (target, *target.parents)):
        raise InputError(f"cannot write {path}: its links go round in a circle")
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is a folder, or a special file")
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: {folder.name} is a file, not a folder")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"cannot write {path}: no permission to write in its folder")


def check_format(stored: Any, newest: int, what: str) -> dict[str, Any]:
    """Return a stored JSON object if this release can read its format."""
    if (
        not isinstance(stored, dict)
        or type(stored.get("format")) is not int
        or stored["format"] < 1
    ):
        raise InputError(f"{what} has no format number, so war-env did not write it")
    if stored["format"] > newest:
        raise InputError(
            f"{what} has format {stored['format']}, and this war-env reads up to {newest}: "
            "upgrade it"
        )
    return stored
