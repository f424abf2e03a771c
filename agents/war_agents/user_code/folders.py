"""Copies of a user's folders, so that tournaments and audits cannot change the originals."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from war_agents.user_code.copy_on_write import mirror
from war_env.failures import is_user_file
from war_env.support.checks import InputError

MAX_FILES, MAX_BYTES = 20_000, 500_000_000

_LEFT_OUT = {".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
# Linked, not left out, since scripts ask git for their commit.
_LINKED = {".git", ".hg", ".svn", "node_modules"}
_SIGNS_OF_A_PROJECT = (".git", "pyproject.toml", "setup.py")
_SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_BYTES_OF_AN_EMPTY_FILE = 4096


class Snapshot:
    """A fixed set of files in the folder `root`. Each process works in its own copy.

    Args:
        root: A mirror of the file system's root if `mirrored` is given; otherwise a hand-in.
        working_folder: The original path of the folder that a process works in.
        mirrored: The user's folders that `root` holds.
    """

    def __init__(self, root: Path, working_folder: Path, mirrored: Sequence[Path] = ()) -> None:
        self.root, self.working_folder, self.mirrored = root, working_folder, mirrored
        self._spare: list[WorkingCopy] = []

    @contextlib.contextmanager
    def working_copy(self) -> Iterator["WorkingCopy"]:
        """Copies can be large, so an unmodified copy is reused."""
        try:
            copy = self._spare.pop()
        except IndexError:
            copy = WorkingCopy(self)
        try:
            yield copy
        finally:
            if self.mirrored and self.root.exists() and copy.clear_for_reuse():
                self._spare.append(copy)
            else:
                copy.remove()

    def place_of(self, original: Path) -> Path | None:
        """A path's location relative to `root`; None if it was not copied."""
        if not self.mirrored:
            return original.relative_to(self.root) if original.is_relative_to(self.root) else None
        path = (
            original.resolve() if original.is_dir() else original.parent.resolve() / original.name
        )
        if not any(path.is_relative_to(folder) for folder in self.mirrored):
            return None
        is_linked = not (self.root / mirror(path)).parent.resolve().is_relative_to(self.root)
        return None if is_linked else mirror(path)

    def close(self) -> None:
        while self._spare:
            self._spare.pop().remove()


class WorkingCopy:
    """One process's copy of a snapshot, in `root`, with a folder for `temporary` files."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._scratch = tempfile.TemporaryDirectory(prefix="war-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name).resolve()
        self.root, self.temporary = self._folder / "files", self._folder / "tmp"
        try:
            self.temporary.mkdir()
            if snapshot.root.is_dir():  # A cluster's worker may have none of a hand-in's files.
                shutil.copytree(snapshot.root, self.root, symlinks=True)
            self.working_folder = self.path_of(snapshot.working_folder)
            self.working_folder.mkdir(parents=True, exist_ok=True)
            self._initial_listing = self.listing()
        except BaseException:
            self.remove()
            raise

    def path_of(self, original: str | Path) -> Path:
        """A user's path inside this copy; the same path if it was not copied."""
        place = self.snapshot.place_of(Path(original).absolute())
        return Path(original) if place is None else self.root / place

    def listing(self) -> dict[str, tuple[int, int]]:
        """The size and modification time (ns) of each file, by path. Folders have (0, 0)."""
        found, waiting = {}, [str(self._folder)]
        while waiting:
            with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        found[entry.path] = 0, 0
                        waiting.append(entry.path)
                    else:
                        status = entry.stat(follow_symlinks=False)
                        found[entry.path] = status.st_size, status.st_mtime_ns
        return found

    def bytes_written(self) -> int:
        """The size of the files that are new, or have changed."""
        written = self.listing().items() - self._initial_listing.items()
        return sum(max(size, _BYTES_OF_AN_EMPTY_FILE) for _, (size, _) in written)

    def clear_for_reuse(self) -> bool:
        """Remove the temporary files, and return whether the copy is otherwise unmodified."""
        with contextlib.suppress(OSError):
            shutil.rmtree(self.temporary)
            self.temporary.mkdir()
        return self.listing() == self._initial_listing

    def remove(self) -> None:
        self._scratch.cleanup()


@contextlib.contextmanager
def snapshot_of(files: Iterable[Path] = ()) -> Iterator[Snapshot]:
    """Take a snapshot of the working folder and of the folders of `files`.

    Each folder keeps its full path and its surroundings are symlinked, so relative paths still
    work. Compiled code such as `torch.save` writes through links undetected, so the whole project
    around each folder is copied if it fits within the limits.
    """
    own_files = (file.absolute() for file in files if file.exists() and is_user_file(str(file)))
    folders = {Path.cwd(), *(file.parent.resolve() for file in own_files)}
    try:
        outermost = _outermost(set(map(_project_around, folders)))
        to_copy, to_link = _contents_of(outermost)
    except InputError:
        outermost = _outermost(folders)
        to_copy, to_link = _contents_of(outermost)
    with tempfile.TemporaryDirectory(prefix="war-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        for path in to_copy:
            try:
                if path.is_dir():
                    (root / mirror(path)).mkdir(parents=True, exist_ok=True)
                else:
                    shutil.copy2(path, root / mirror(path))
            except (FileNotFoundError, PermissionError):  # User code then gets the same error.
                to_link.append(path)
        for path in to_link:
            _link(root, path, outermost)
        snapshot = Snapshot(root, Path.cwd(), outermost)
        with contextlib.closing(snapshot):
            yield snapshot


def _project_around(folder: Path) -> Path:
    for around in (folder, *folder.parents):
        if any(os.path.exists(around / sign) for sign in _SIGNS_OF_A_PROJECT):
            return around
    return folder


def _outermost(folders: set[Path]) -> list[Path]:
    return sorted(folder for folder in folders if folders.isdisjoint(folder.parents))


def _contents_of(folders: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The paths to copy, parents first, and the paths to link. Raises if there is too much."""
    around = {parent for folder in folders for parent in folder.parents}
    to_link = [path for parent in around for path in _entries(parent) if path not in around]
    always_copied = {*folders, Path.cwd(), *Path.cwd().parents}
    to_copy, size = [], 0
    for folder in folders:
        waiting = [folder]
        while waiting:
            path = waiting.pop()
            if path not in always_copied and not _is_copied(path):
                to_link.append(path)
                continue
            to_copy.append(path)
            if path.is_dir():
                waiting += _entries(path)
            else:
                size += path.stat().st_size
            if size > MAX_BYTES or len(to_copy) > MAX_FILES:
                raise InputError(
                    f"{folder} is too large to copy: the limit is {MAX_FILES:,} files and "
                    f"{MAX_BYTES / 1e6:g} MB. Use a smaller folder, or give --in-place to run in "
                    "this one, where the code can replace your files"
                )
    return to_copy, [path for path in to_link if path not in folders]


def _entries(folder: Path) -> list[Path]:
    with contextlib.suppress(OSError):
        return [path for path in folder.iterdir() if path.name not in _LEFT_OUT]
    return []


def _is_copied(path: Path) -> bool:
    if os.path.islink(path) or path.name in _LINKED:
        return False
    if os.path.isdir(path):
        return not any(os.path.exists(path / sign) for sign in _SIGNS_OF_AN_ENVIRONMENT)
    return os.path.isfile(path)


def _link(root: Path, path: Path, copied: Sequence[Path]) -> None:
    """Link to `path`. A user's own symlink points to the copy of its target, if there is one."""
    link, target = root / mirror(path), Path(os.path.realpath(path))
    if target != path and any(target.is_relative_to(folder) for folder in copied):
        target = Path(os.path.relpath(root / mirror(target), link.parent))
    with contextlib.suppress(OSError):  # Windows allows links only in its developer mode.
        link.symlink_to(target, os.path.isdir(path))
