"""Giving a student's files a folder of their own, within our limits."""

import contextlib
import shutil
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from war_agents.user_code.folders import MOST_BYTES, MOST_FILES
from war_agents.user_code.source import is_code
from war_experiments.tournaments.hand_ins.listing import File, is_model, listed, shared_start
from war_experiments.tournaments.hand_ins.student import Sent, Student

_MOST_NESTED = 3
_UNPACKED = ".unpacked"


@dataclass
class Unpacked:
    folder: Path
    origins: dict[Path, Sent] = field(default_factory=dict)
    """Each of the student's files, and what they sent: that file, or the zip that held it."""
    too_large: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    doubled: list[Path] = field(default_factory=list)
    """Files that came more than once, with other bytes and in no known order."""
    unseen_code: list[str] = field(default_factory=list)
    """Code that is not in the folder: it was replaced by a later attempt's, or lay hidden."""
    size: int = 0

    def remarks(self) -> list[str]:
        """What was left out or set aside, and why."""
        limit = f"the marking takes at most {MOST_FILES:,} files and {MOST_BYTES / 1e6:g} MB"
        reasons = (
            (self.unreadable, "could not be read, and may be damaged or cut short"),
            (self.too_large, f"was left out, since {limit} from each student"),
        )
        return [f"{listed_briefly(names)} {reason}" for names, reason in reasons if names]

    def name_of(self, file: Path) -> str:
        """What the student called it. Namesakes go by their places in the download."""
        name = file.relative_to(self.folder).as_posix().replace(_UNPACKED, "")
        is_doubled = any(file.name == other.name for other in self.doubled)
        return str(self.origins[file].file.path) if is_doubled and file in self.origins else name


def unpack(student: Student, folder: Path) -> Unpacked:
    """A later attempt's file takes the place of an earlier one with the same name."""
    unpacked = Unpacked(folder)
    folder.mkdir()
    latest = {sent.name: sent.attempt for sent in sorted(student.sent, key=attrgetter("attempt"))}
    for sent in sorted(student.sent, key=lambda sent: _importance(sent.file)):
        if sent.attempt == latest[sent.name]:
            _add(unpacked, sent.file, folder / sent.name, sent, depth=0)
        elif is_code(sent.name.name) or sent.name.suffix.lower() == ".zip":
            unpacked.unseen_code.append(f"an earlier {sent.name}")
    if student.attempts > 1:
        _merge_attempts(unpacked)

    # What is shared is not theirs: it is never scored, and never their problem.
    for sent in sorted(student.shared, key=lambda sent: _importance(sent.file)):
        with contextlib.suppress(Exception):
            if not (folder / sent.name).exists() and _has_room(unpacked, sent.file):
                _write(unpacked, sent.file, folder / sent.name)
    return unpacked


def listed_briefly(names: list[str]) -> str:
    """A few of the names, and all that are of code."""
    shown = [name for place, name in enumerate(names) if place < 4 or is_code(name)]
    text, omitted = ", ".join(shown), len(names) - len(shown)
    return f"{text} and {omitted:,} more" if omitted else text


def _merge_attempts(unpacked: Unpacked) -> None:
    """An attempt whose code came in one zip counts as the files in it, as if they came loose."""
    origins, newest = unpacked.origins, dict[Path, Path]()
    for attempt in sorted({sent.attempt for sent in origins.values()}):
        places = {file: file for file in origins if origins[file].attempt == attempt}
        with_code = {origins[file] for file in places if is_code(file.name)}
        if len(with_code) == 1:
            together = [file for file in places if origins[file] in with_code]
            root = Path(*shared_start(file.parent.parts for file in together))
            moved = {file: unpacked.folder / file.relative_to(root) for file in together}
            if _UNPACKED in str(root) and places.keys().isdisjoint(moved.values()):
                places |= moved
        for file, place in places.items():
            if place in newest and is_code(place.name):
                unpacked.unseen_code.append(f"an earlier {unpacked.name_of(place)}")
            newest[place] = file
    unpacked.origins = {}
    for place, file in newest.items():
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            unpacked.origins[file.replace(place)] = origins[file]
        except OSError:  # Another attempt has a folder of this name.
            unpacked.origins[file] = origins[file]


def _importance(file: File) -> tuple[bool, int]:
    """Code goes first and then the small files, so that a video is what a limit leaves out."""
    return not is_code(file.path.name), file.size


def _add(unpacked: Unpacked, file: File, target: Path, sent: Sent, depth: int) -> None:
    if not _has_room(unpacked, file):
        unpacked.too_large.append(target.name)
        return
    try:
        while target.exists():  # Two files of one name. Both stay, so that neither hides the other.
            if target.read_bytes() != file.start(file.size):
                unpacked.doubled.append(target)
            target = target.parent / "again" / target.name
        _write(unpacked, file, target)
        if target.suffix.lower() == ".zip" and depth < _MOST_NESTED:
            with listed(target) as inner:
                if not is_model(inner):
                    hidden = (path for path in inner.skipped if not path.name.startswith("._"))
                    unpacked.unseen_code += [str(path) for path in hidden if is_code(path.name)]
                    for member in sorted(inner.files, key=_importance):
                        inside = Path(f"{target}{_UNPACKED}", member.path)
                        _add(unpacked, member, inside, sent, depth + 1)
                    return
        unpacked.origins[target] = sent
    except Exception:  # Damage raises all kinds, from EOFError to NotImplementedError.
        unpacked.unreadable.append(target.name)
        with contextlib.suppress(OSError, ValueError):
            target.unlink()


def _has_room(unpacked: Unpacked, file: File) -> bool:
    """A large file never takes the last of the disk, which the other students need."""
    too_much = unpacked.size + file.size > MOST_BYTES or len(unpacked.origins) >= MOST_FILES
    return not too_much and file.size < shutil.disk_usage(unpacked.folder).free / 10


def _write(unpacked: Unpacked, file: File, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with file.open() as content, target.open("wb") as copy:
        shutil.copyfileobj(content, copy)
    unpacked.size += file.size
