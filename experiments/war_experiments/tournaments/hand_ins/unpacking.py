"""Unpacking a student's files into one folder, within the size limits."""

import contextlib
import shutil
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from war_agents.user_code.folders import MAX_BYTES, MAX_FILES
from war_agents.user_code.source import is_code
from war_experiments.tournaments.hand_ins.listing import File, common_prefix, is_model, open_listing
from war_experiments.tournaments.hand_ins.student import Student, SubmittedFile

_MAX_ZIP_DEPTH = 3
_UNPACKED = ".unpacked"


@dataclass
class Unpacked:
    folder: Path
    origins: dict[Path, SubmittedFile] = field(default_factory=dict)
    """For each unpacked file, what was submitted: that file, or the zip that held it."""
    too_large: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    duplicates: list[Path] = field(default_factory=list)
    """Files that came more than once, with different content and in no known order."""
    omitted_code: list[str] = field(default_factory=list)
    """Code that is not in the folder: hidden files, and files that a later attempt replaced."""
    size: int = 0

    def remarks(self) -> list[str]:
        """What was left out or set aside, and why."""
        limit = f"the marking takes at most {MAX_FILES:,} files and {MAX_BYTES / 1e6:g} MB"
        reasons = (
            (self.unreadable, "could not be read, and may be damaged or cut short"),
            (self.too_large, f"was left out, since {limit} from each student"),
        )
        return [f"{brief_list(names)} {reason}" for names, reason in reasons if names]

    def name_of(self, file: Path) -> str:
        """The student's name for a file; for a duplicate, its path in the download."""
        name = file.relative_to(self.folder).as_posix().replace(_UNPACKED, "")
        is_duplicate = any(file.name == other.name for other in self.duplicates)
        return str(self.origins[file].file.path) if is_duplicate and file in self.origins else name


def unpack(student: Student, folder: Path) -> Unpacked:
    """A later attempt's file takes the place of an earlier one with the same name."""
    unpacked = Unpacked(folder)
    folder.mkdir()
    latest = {file.name: file.attempt for file in sorted(student.files, key=attrgetter("attempt"))}
    for submitted in sorted(student.files, key=lambda submitted: _unpack_order(submitted.file)):
        if submitted.attempt == latest[submitted.name]:
            _add(unpacked, submitted.file, folder / submitted.name, submitted, depth=0)
        elif is_code(submitted.name.name) or submitted.name.suffix.lower() == ".zip":
            unpacked.omitted_code.append(f"an earlier {submitted.name}")
    if student.attempts > 1:
        _merge_attempts(unpacked)

    # Shared files are not the student's work: they are never scored, and their errors are ignored.
    for submitted in sorted(student.shared, key=lambda submitted: _unpack_order(submitted.file)):
        with contextlib.suppress(Exception):
            if not (folder / submitted.name).exists() and _has_room(unpacked, submitted.file):
                _write(unpacked, submitted.file, folder / submitted.name)
    return unpacked


def brief_list(names: list[str]) -> str:
    """The first four names and all code files; the rest are counted."""
    shown = [name for place, name in enumerate(names) if place < 4 or is_code(name)]
    text, omitted = ", ".join(shown), len(names) - len(shown)
    return f"{text} and {omitted:,} more" if omitted else text


def _merge_attempts(unpacked: Unpacked) -> None:
    """Merge attempts in order. If an attempt's code came in one zip, treat its files as loose."""
    origins, newest = unpacked.origins, dict[Path, Path]()
    for attempt in sorted({submitted.attempt for submitted in origins.values()}):
        places = {file: file for file in origins if origins[file].attempt == attempt}
        with_code = {origins[file] for file in places if is_code(file.name)}
        if len(with_code) == 1:
            together = [file for file in places if origins[file] in with_code]
            root = Path(*common_prefix(file.parent.parts for file in together))
            moved = {file: unpacked.folder / file.relative_to(root) for file in together}
            if _UNPACKED in str(root) and places.keys().isdisjoint(moved.values()):
                places |= moved
        for file, place in places.items():
            if place in newest and is_code(place.name):
                unpacked.omitted_code.append(f"an earlier {unpacked.name_of(place)}")
            newest[place] = file
    unpacked.origins = {}
    for place, file in newest.items():
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            unpacked.origins[file.replace(place)] = origins[file]
        except OSError:  # Another attempt has a folder of this name.
            unpacked.origins[file] = origins[file]


def _unpack_order(file: File) -> tuple[bool, int]:
    """Code goes first and then the small files, so that a video is what a limit leaves out."""
    return not is_code(file.path.name), file.size


def _add(
    unpacked: Unpacked, file: File, target: Path, submitted: SubmittedFile, depth: int
) -> None:
    if not _has_room(unpacked, file):
        unpacked.too_large.append(target.name)
        return
    try:
        while target.exists():  # Keep both files with this name, so neither hides the other.
            if target.read_bytes() != file.head(file.size):
                unpacked.duplicates.append(target)
            target = target.parent / "again" / target.name
        _write(unpacked, file, target)
        if target.suffix.lower() == ".zip" and depth < _MAX_ZIP_DEPTH:
            with open_listing(target) as inner:
                if not is_model(inner):
                    hidden = (path for path in inner.skipped if not path.name.startswith("._"))
                    unpacked.omitted_code += [str(path) for path in hidden if is_code(path.name)]
                    for member in sorted(inner.files, key=_unpack_order):
                        inside = Path(f"{target}{_UNPACKED}", member.path)
                        _add(unpacked, member, inside, submitted, depth + 1)
                    return
        unpacked.origins[target] = submitted
    except Exception:  # A damaged zip raises anything from EOFError to NotImplementedError.
        unpacked.unreadable.append(target.name)
        with contextlib.suppress(OSError, ValueError):
            target.unlink()


def _has_room(unpacked: Unpacked, file: File) -> bool:
    """A large file never takes the last of the disk, which the other students need."""
    too_much = unpacked.size + file.size > MAX_BYTES or len(unpacked.origins) >= MAX_FILES
    return not too_much and file.size < shutil.disk_usage(unpacked.folder).free / 10


def _write(unpacked: Unpacked, file: File, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with file.open() as content, target.open("wb") as copy:
        shutil.copyfileobj(content, copy)
    unpacked.size += file.size
