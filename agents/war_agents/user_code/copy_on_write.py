"""Keeping writes inside a working copy, although its symlinks point outside.

`folders` symlinks the surroundings of a copied folder, so that `../data/table.csv` is found. Before
Python writes through such a link, or changes directory into one, the link is replaced by a copy.

Audited scripts import this file too, so it uses only the standard library.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import threading
from pathlib import Path
from typing import Any

# The audit events that change files, each with the positions of its path arguments.
CHANGES = {
    "open": (0,),
    "os.chdir": (0,),
    "os.chmod": (0,),
    "os.link": (0, 1),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}

real_path = os.path.realpath
"""The original function, which `guard` replaces."""


def guard(copy: str) -> None:
    """Turn on copy-on-write in this process. `copy` is the working copy's real path."""
    # A process may import this file under two names, and two guards would undo each other's work.
    if hasattr(sys, "_war_copy_on_write"):
        return
    this_thread = vars(sys)["_war_copy_on_write"] = threading.local()

    def realpath(path: Any, **keywords: Any) -> Any:
        """Keep `Path.resolve` inside the copy: map a link's outside target to its mirror."""
        real = real_path(path, **keywords)
        if isinstance(real, str) and _leads_out(os.path.abspath(path), real, copy):
            return os.path.join(copy, mirror(Path(real)))
        return real

    def audit_hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in CHANGES or getattr(this_thread, "is_copying", False):
            return
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        this_thread.is_copying = True
        try:
            for path in (arguments[index] for index in CHANGES[event]):
                if not isinstance(path, int):  # Not a descriptor.
                    _copy_links_along(Path(os.fsdecode(path)).absolute(), copy)
        finally:
            this_thread.is_copying = False

    sys.addaudithook(audit_hook)
    vars(os.path)["realpath"] = realpath


def mirror(path: Path) -> Path:
    """An absolute path as a relative one. On Windows, its drive becomes a folder."""
    return Path(path.drive.strip("\\:"), *path.parts[1:])


def _leads_out(path: str, real: str, copy: str) -> bool:
    inside = os.path.join(copy, "")
    return path.startswith(inside) and not os.path.join(real, "").startswith(inside)


def _copy_links_along(path: Path, copy: str) -> None:
    here = path.anchor
    for part in path.parts[1:]:
        link = os.path.join(here, part)
        here = real_path(link)
        leads_out = os.path.islink(link) and _leads_out(link, here, copy)
        if leads_out and (os.path.isdir(here) or os.path.isfile(here) or not os.path.exists(here)):
            _replace_link(link, here)
            here = link


def _replace_link(link: str, target: str) -> None:
    """A folder becomes a folder of links, so only files that are written get copied."""
    os.unlink(link)
    if os.path.isdir(target):
        os.mkdir(link)
        for entry in os.scandir(target):
            os.symlink(entry.path, os.path.join(link, entry.name), entry.is_dir())
    else:
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(target, link)
