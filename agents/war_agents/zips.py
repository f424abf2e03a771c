"""Listing a zip, whichever tool wrote it. Models and hand-ins both come in zips."""

import contextlib
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath


def members_of(archive: zipfile.ZipFile) -> Iterator[tuple[PurePosixPath, zipfile.ZipInfo]]:
    """Each member, sorted by name, with a relative path that has no `..`."""
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        name = member.filename
        # Many tools write UTF-8 names without setting this flag. With `metadata_encoding="utf-8"`,
        # one name in another encoding would make the whole zip unreadable.
        if not member.flag_bits & 0x800:
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        parts = name.replace("\\", "/").replace(":", "_").split("/")
        yield PurePosixPath(*(part for part in parts if part.strip(". "))), member
