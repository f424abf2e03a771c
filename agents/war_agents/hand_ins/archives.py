"""Unpacking a download, within limits and within its folder."""

import contextlib
import itertools
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from war_env._support.checks import InputError

MOST_FILES, MOST_BYTES = 20_000, 500_000_000
_LITTER = {
    "__macosx",
    "__pycache__",
    "node_modules",
    "site-packages",
    "venv",
    "thumbs.db",
    "desktop.ini",
}


def is_litter(name: str) -> bool:
    """Of one part of a path. Dots cover `.git`, `.DS_Store` and `.ipynb_checkpoints`."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """The files that are not litter. No path is absolute or goes up, whatever the zip says."""
    return {path: member for path, member, is_file in _paths(archive) if is_file}


def _paths(archive: zipfile.ZipFile) -> Iterator[tuple[PurePosixPath, zipfile.ZipInfo, bool]]:
    """Each member's path up to any litter, and whether that is a file and not a folder."""
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # Many tools write UTF-8 without saying so.
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = name.replace("\\", "/").replace(":", "_")
        parts = [own for own in name.split("/") if own.strip(". ")]
        if kept := list(itertools.takewhile(lambda own: not is_litter(own), parts)):
            yield PurePosixPath(*kept), member, kept == parts and not name.endswith("/")


@dataclass
class Unpacker:
    """The limits are for all that it unpacks, so that zips inside a zip count too."""

    files: int = 0
    size: int = 0

    def unpack(self, path: Path, folder: Path) -> None:
        """A file that cannot be read is left empty, so that its student still gets a row."""
        with zipfile.ZipFile(path) as archive:
            # A member is never read beyond the size that it states.
            wanted = members(archive)
            bare = {path for path, _, is_file in _paths(archive) if not is_file}
            self.files += len(wanted) + len(bare)
            self.size += sum(member.file_size for member in wanted.values())
            if self.files > MOST_FILES or self.size > MOST_BYTES:
                raise InputError(
                    f"{path.name} makes {self.files:,} files of {self.size / 1e6:,.0f} MB; the "
                    f"most is {MOST_FILES:,} files and {MOST_BYTES // 10**6} MB"
                )
            folder.mkdir(parents=True, exist_ok=True)
            for name in bare:  # A student who handed in nothing gets a row too.
                with contextlib.suppress(OSError):
                    (folder / name).mkdir(parents=True, exist_ok=True)
            for name, member in wanted.items():
                with contextlib.suppress(Exception):  # Damage raises all kinds.
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).touch()
                    (folder / name).write_bytes(archive.read(member))
