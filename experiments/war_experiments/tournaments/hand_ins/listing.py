"""The files of a folder or a zip, as one flat list. Nothing is unpacked."""

import contextlib
import dataclasses
import functools
import itertools
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from war_agents.user_code.source import defines_strategy, is_code
from war_agents.zips import members_of

_JUNK_FOLDERS = ("__macosx", "__pycache__", "node_modules", "site-packages", "venv")
_JUNK_FILES = ("thumbs.db", "desktop.ini")
HIDDEN = "hidden, or made by a tool"


@dataclass(frozen=True, eq=False)
class File:
    path: PurePosixPath
    """The path in the download. Never absolute and never with `..`, whatever a zip says."""
    size: int
    open: Callable[[], IO[bytes]]

    def head(self, max_bytes: int = 20_000_000) -> bytes:
        """The first bytes, or none if the file is unreadable. Unpacking reports that later."""
        try:
            with self.open() as content:
                return content.read(max_bytes)
        except Exception:  # A damaged zip raises many kinds of error.
            return b""

    def has_strategy(self) -> bool:
        return is_code(self.path.name) and defines_strategy(self.head(), self.path.name)


@dataclass
class Listing:
    files: list[File] = field(default_factory=list)
    folders: set[PurePosixPath] = field(default_factory=set)
    """Includes every empty folder, since a student who handed in nothing gets a row too."""
    skipped: dict[PurePosixPath, str] = field(default_factory=dict)
    """Files and whole folders that are nobody's work, with the reasons."""


def _is_junk(name: str) -> bool:
    """Whether one part of a path is hidden or made by a tool, such as `.git` or `venv`."""
    if name.startswith(". "):  # Someone with a single name often has a dot for the other.
        return False
    return name.startswith((".", "~$")) or name.lower() in (*_JUNK_FOLDERS, *_JUNK_FILES)


@contextlib.contextmanager
def open_listing(path: Path) -> Iterator[Listing]:
    """The listing of a folder or a zip. Its files can be read until the block ends."""
    listing = Listing()
    if path.is_dir():
        _add_folder(listing, path, PurePosixPath())
        yield listing
    else:
        with zipfile.ZipFile(path) as archive:
            for name, member in members_of(archive):
                _add_member(listing, archive, name, member)
            _resolve_folder_clashes(listing)
            yield listing


def file_on_disk(path: Path, listed_as: PurePosixPath) -> File:
    size = path.stat().st_size if os.path.isfile(path) else 0
    return File(listed_as, size, lambda: path.open("rb"))


def common_prefix(sequences: Iterable[Sequence[str]]) -> list[str]:
    """The parts that all the sequences begin with."""
    columns = zip(*sequences, strict=False)
    return [parts[0] for parts in itertools.takewhile(lambda parts: len(set(parts)) == 1, columns)]


def is_model(listing: Listing) -> bool:
    """Whether these are the files of one Stable-Baselines3 or torch model, and no more."""
    names = [file.path.name for file in listing.files]
    weights = names.count("policy.pth") + names.count("data.pkl")
    return weights == 1 and not any(is_code(name) for name in names)


def _add_folder(listing: Listing, folder: Path, prefix: PurePosixPath) -> None:
    listing.folders.add(prefix)
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        listing.skipped[prefix] = f"it cannot be read: {error.strerror}"
        return
    for path in paths:
        name = prefix / path.name
        if _is_junk(path.name):
            listing.skipped[name] = HIDDEN
        elif os.path.isdir(path):
            if path.is_symlink() and prefix.parts:  # The link could form a cycle.
                listing.skipped[name] = "a link to a folder"
            else:
                _add_folder(listing, path, name)
        elif os.path.isfile(path) or not os.path.exists(path):
            listing.files.append(file_on_disk(path, name))
        else:
            listing.skipped[name] = "a special file"


def _add_member(
    listing: Listing, archive: zipfile.ZipFile, path: PurePosixPath, member: zipfile.ZipInfo
) -> None:
    kept = tuple(itertools.takewhile(lambda part: not _is_junk(part), path.parts))
    if kept != path.parts:
        listing.folders.add(PurePosixPath(*kept))
        listing.skipped[PurePosixPath(*path.parts[: len(kept) + 1])] = HIDDEN
    elif member.filename.endswith(("/", "\\")) or not path.parts:
        listing.folders.add(path)
    else:  # A member is never read beyond the size that it states.
        listing.files.append(File(path, member.file_size, functools.partial(archive.open, member)))


def _resolve_folder_clashes(listing: Listing) -> None:
    """Some tools store a folder as an empty file. Drop those; rename a real file that clashes."""
    folders = {folder for file in listing.files for folder in file.path.parents}
    listing.files = [
        dataclasses.replace(file, path=file.path.with_name(f"{file.path.name} (file)"))
        if file.path in folders
        else file
        for file in listing.files
        if file.size or file.path not in folders
    ]
