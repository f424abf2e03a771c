"""Tracking which of the user's files an agent reads, with Python's audit hook."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import psutil

from war_env.failures import is_user_file

MISSING = "missing"
"""In place of a digest: the agent tried to open a file that does not exist."""
REWRITTEN = "rewritten"
"""In place of a digest: the file has changed since the agent first read it."""

_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/", "/System/")

_this_thread = threading.local()
_whole_process: "OpenedFiles | None" = None


class OpenedFiles:
    """The digest of each file that was read, by path (relative, if in the working folder).

    Args:
        copy: The root of the process's working copy.
        originals: The folder that was copied. Digests use its files, which never change.
    """

    def __init__(self, copy: str | None = None, originals: str | None = None) -> None:
        self._working_folder, self._originals = os.getcwd(), originals
        self._inside = os.path.join(copy or self._working_folder, "")
        # Tools keep their settings and caches in hidden folders at home.
        hidden_at_home = os.path.join(os.path.expanduser("~"), ".")
        temporary = [os.path.dirname(copy)] if copy else []
        self._ignored = (*_SYSTEM_FOLDERS, hidden_at_home, *temporary)
        self._digests: dict[str, str] = {}
        self._created: set[str] = set()
        self._appended: set[str] = set()

    @contextlib.contextmanager
    def on_this_thread(self) -> Iterator[None]:
        _install_audit_hook()
        outer, _this_thread.opened = getattr(_this_thread, "opened", None), self
        try:
            yield
        finally:
            _this_thread.opened = outer

    def in_the_whole_process(self) -> None:
        global _whole_process
        _install_audit_hook()
        _whole_process = self

    def digests(self) -> dict[str, str]:
        """The digests of the files read, except missing files that the agent has since created."""
        digests = {}
        for path, digest in list(self._digests.items()):
            if digest != MISSING or not os.path.exists(self._source_of(path)):
                is_written = path in self._created or path in self._appended
                has_changed = is_written and _digest_of(self._source_of(path)) != digest
                digests[self._name_of(path)] = REWRITTEN if has_changed else digest
        return digests

    def written(self) -> dict[str, str]:
        """The current digest of each file that was opened for writing."""
        return {path: _digest_of(path) for path in self._created | self._appended}

    def is_writing(self) -> bool:
        """Whether a file that was opened for writing is still open."""
        written = set(map(os.path.realpath, self._created | self._appended))
        return bool(written) and any(file.path in written for file in psutil.Process().open_files())

    def current_digests(self, names: Iterable[str]) -> dict[str, str]:
        """The current digests of these files, whether or not they were read."""
        paths = (os.path.normpath(os.path.join(self._working_folder, name)) for name in names)
        return {self._name_of(path): _digest_of(self._source_of(path)) for path in paths}

    def record(self, path: str, flags: int) -> None:
        """Record that a file is about to be opened with these `os.open` flags."""
        if not is_user_file(path):
            return
        if not path.startswith(self._inside) and path.startswith(self._ignored):
            return
        if os.path.basename(os.path.dirname(path)) == "__pycache__":
            if flags & os.O_WRONLY or not path.endswith(".pyc"):
                return
            path = importlib.util.source_from_cache(path)
        is_original = self._source_of(path) == path
        if flags & (os.O_TRUNC | os.O_EXCL | os.O_APPEND):
            is_new = flags & (os.O_TRUNC | os.O_EXCL) or not os.path.exists(path)
            (self._created if is_new else self._appended).add(path)
        if flags & os.O_WRONLY or path in self._created:
            return
        digest = _digest_of(self._source_of(path))
        is_stable = not (is_original and path in self._appended)
        if self._digests.setdefault(path, digest) != digest or not is_stable:
            self._digests[path] = REWRITTEN

    def _name_of(self, path: str) -> str:
        is_inside = path.startswith(self._inside)
        return Path(os.path.relpath(path, self._working_folder) if is_inside else path).as_posix()

    def _source_of(self, path: str) -> str:
        if self._originals and path.startswith(self._inside):
            return os.path.join(self._originals, path.removeprefix(self._inside))
        return path


@functools.cache
def _install_audit_hook() -> None:
    sys.addaudithook(_audit_hook)


def _audit_hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "sqlite3.connect") or getattr(_this_thread, "is_digesting", False):
        return
    if opened := getattr(_this_thread, "opened", None) or _whole_process:
        # The argument may be a descriptor, or invalid. The opening call reports its own errors.
        with contextlib.suppress(OSError, TypeError, ValueError):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            opened.record(path, arguments[2] if event == "open" else os.O_RDONLY)


def _digest_of(path: str) -> str:
    if not os.path.isfile(path):
        return MISSING
    status = os.stat(path)
    return _digest_of_version(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@functools.lru_cache(maxsize=4096)  # An agent may open its table for every choice.
def _digest_of_version(path: str, version: tuple[int, ...]) -> str:
    _this_thread.is_digesting = True
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except PermissionError:
        return MISSING
    finally:
        _this_thread.is_digesting = False
