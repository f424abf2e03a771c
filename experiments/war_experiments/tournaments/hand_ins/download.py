"""From a download to its students, each with the program that is to be scored."""

import contextlib
import dataclasses
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from war_agents.loading import find_program
from war_agents.user_code.program import Program
from war_agents.user_code.source import is_code, python_sources
from war_env import AgentError
from war_env.support.checks import InputError, one_of
from war_env.support.extras import require_installed
from war_experiments.tournaments.hand_ins.choosing import choose
from war_experiments.tournaments.hand_ins.layouts import decide_layout, sort_by_student
from war_experiments.tournaments.hand_ins.listing import (
    HIDDEN,
    Listing,
    file_on_disk,
    is_model,
    listed,
)
from war_experiments.tournaments.hand_ins.plain import stem_of
from war_experiments.tournaments.hand_ins.platforms import LAYOUTS, Layout, read_name, title_of
from war_experiments.tournaments.hand_ins.student import Sent, Student
from war_experiments.tournaments.hand_ins.unpacking import Unpacked, listed_briefly, unpack
from war_experiments.tournaments.hand_ins.uses import used_by


@dataclass(frozen=True)
class HandIn:
    """One student's, or one group's, part of a download."""

    name: str
    """Where two students share a name, their ids follow it."""
    student_id: str | None
    """The platform's own id for them."""
    files: tuple[str, ...]
    """All their files, of every attempt, by their paths in the download."""
    attempts: int
    scored: str | None
    """The file that is scored, by its path in the download; None if there is a `problem`."""
    problem: str | None
    remarks: tuple[str, ...]
    """What was left out, or is not as one would expect."""


@dataclass(frozen=True)
class Download:
    """How a class's hand-ins were read. Each file is one student's, or is among the `skipped`.

    Attributes:
        path: The folder or the zip.
        layout: "moodle", "canvas", "blackboard", "brightspace", "gradescope" or "plain".
        hand_ins: For each student, their `name`, `student_id`, `files` and number of `attempts`;
            the file that is `scored`, or else the `problem`; and any `remarks`.
        skipped: Each file or whole folder that is nobody's work, with the reason.
    """

    path: str
    layout: Layout
    hand_ins: tuple[HandIn, ...]
    skipped: tuple[tuple[str, str], ...]

    def summary(self) -> str:
        """What was understood, in a sentence or two."""
        count = len(self.hand_ins)
        parts = ["1 student" if count == 1 else f"{count} students"]
        if several := sum(hand_in.attempts > 1 for hand_in in self.hand_ins):
            parts.append(f"{several} with several attempts")
        if problems := sum(hand_in.problem is not None for hand_in in self.hand_ins):
            parts.append(f"{problems} with nothing to score")
        skipped = [path for path, reason in self.skipped if reason != HIDDEN]
        told = [listed_briefly(skipped)] if skipped else []
        # Any of them could hold code, so each is named. macOS adds a ._name for every file.
        names = (PurePosixPath(path).name for path, reason in self.skipped if reason == HIDDEN)
        if hidden := sorted({"._*" if name.startswith("._") else name for name in names}):
            told.append(f"{', '.join(hidden)} ({HIDDEN})")
        sentence = f"{title_of(self.layout)}: {', '.join(parts)}."
        return f"{sentence} Skipped: {'; '.join(told)}." if told else sentence


def read_hand_ins(path: str | os.PathLike[str], layout: Layout | None = None) -> Download:
    """Find each student and their strategy, as `tournament` does. None of their code runs.

    Args:
        path: A course platform's download, or any folder or zip of students' files and folders.
        layout: "moodle", "canvas", "blackboard", "brightspace", "gradescope" or "plain". None
            finds it out, and raises `ValueError` where two are likely.
    """
    os.stat(path)  # To fail with the system's own words.
    if not holds_hand_ins(Path(path)):
        raise InputError(f"{path} is neither a folder of hand-ins nor a whole zip of them")
    with tempfile.TemporaryDirectory(prefix="war-hand-ins-", ignore_cleanup_errors=True) as scratch:
        return read_download(Path(path), layout, Path(scratch))[0]


def holds_hand_ins(path: Path) -> bool:
    """Whether this is a folder or a zip, and not a model. Only its list of files is read."""
    if path.is_dir():
        return not (path / "policy.pth").exists()
    with contextlib.suppress(Exception), listed(path) as listing:
        parts = {part for file in listing.files for part in file.path.parts}
        if any(read_name(layout, part) for layout in LAYOUTS for part in parts):
            return True
        only_a_zip = len(listing.files) == 1 and listing.files[0].path.suffix.lower() == ".zip"
        return not is_model(listing) and not only_a_zip
    return False  # It is no zip, or a damaged one, which loading it as a model says.


def read_download(
    path: Path, layout: Layout | None, scratch: Path
) -> tuple[Download, list[Program]]:
    """The reading, and each student's program. Their folders are made in `scratch`."""
    _require_classroom_extra()
    with listed(path) as listing:
        layout = one_of("layout", layout or decide_layout(listing, str(path)), LAYOUTS)
        students = _with_unique_names(sort_by_student(listing, layout))
        if not students:
            raise InputError(f"{path} holds no hand-ins")
        hand_ins, programs = zip(*(_read(s, path, scratch) for s in students), strict=True)
    skipped = tuple((str(name), reason) for name, reason in sorted(listing.skipped.items()))
    return Download(str(path), layout, hand_ins, skipped), list(programs)


def students_of(files: Sequence[Path]) -> dict[Path, Student]:
    """Whose each of these files is, where a platform has named them or their folders."""
    listed_files = {file_on_disk(path, PurePosixPath(*path.parts[-2:])): path for path in files}
    listing = Listing(list(listed_files))
    with contextlib.suppress(InputError):  # With two readings, the files keep their own names.
        if (layout := decide_layout(listing, "")) != "plain":
            students = _with_unique_names(sort_by_student(listing, layout))
            return {listed_files[sent.file]: s for s in students for sent in s.sent}
    return {}


def read_own_files(paths: Sequence[Path], scratch: Path) -> tuple[HandIn, Program]:
    """One student's files, zips and folders, as they would be read once handed in."""
    _require_classroom_extra()
    first = PurePosixPath(paths[0].absolute().name)
    student = Student(stem_of(first.name), None, first)
    for path in paths:
        path.stat()  # To fail with the system's own words.
        entry = PurePosixPath(path.absolute().name)
        if path.is_dir():
            inside = PurePosixPath() if len(paths) == 1 else entry
            with listed(path) as listing:
                student.sent += [Sent(file, inside / file.path, entry) for file in listing.files]
        else:
            student.sent.append(Sent(file_on_disk(path, entry), entry, entry))
    return _read(student, Path(), scratch)


def _require_classroom_extra() -> None:
    """Even a .py file may need the extra, as a notebook's export that imports IPython does."""
    for package in ("IPython", "dateutil", "yaml"):
        require_installed(package, "classroom")


def _with_unique_names(students: list[Student]) -> list[Student]:
    namesakes = Counter(student.name for student in students)
    for student in students:
        if namesakes[student.name] > 1 and student.id:
            student.name += f" {student.id}"
    return students


def _read(student: Student, download: Path, scratch: Path) -> tuple[HandIn, Program]:
    folder = Path(tempfile.mkdtemp(dir=scratch), "hand-in")
    unpacked = unpack(student, folder)
    files = tuple(str(sent.file.path) for sent in student.sent)
    hand_in = HandIn(student.name, student.id, files, student.attempts, None, None, ())
    try:
        file = choose(unpacked)
        used = used_by(file, folder, unpacked.origins)
        _refuse_doubled(unpacked, used)
        program = find_program(str(file))
    except (AgentError, OSError) as error:
        name = str(download / student.entry)
        program = Program("script", name, name, b"", "none", fault=str(error))
        remarks = [remark for remark in unpacked.remarks() if remark not in str(error)]
        told = {path for path in unpacked.origins if unpacked.name_of(path) in str(error)}
        remarks += _unused_code(unpacked, told)
        return dataclasses.replace(hand_in, problem=str(error), remarks=tuple(remarks)), program

    sent = unpacked.origins[file / "policy.pth" if file.is_dir() else file]
    is_as_sent = file.name == sent.name.name
    scored = str(sent.file.path) if is_as_sent else f"{sent.file.path}: {file.name}"
    remarks = unpacked.remarks()
    if sent.attempt != max(other.attempt for other in student.sent):
        remarks.append(f"the last attempt has no strategy, so {file.name} is from an earlier one")
    if earlier := sorted(path for path in used if unpacked.origins[path].attempt < sent.attempt):
        names = ", ".join(map(unpacked.name_of, earlier))
        remarks.append(f"{file.name} uses {names} from an earlier attempt")
    remarks += _unused_code(unpacked, {file, *used})
    # A row's luck follows from this name, and checkpoints hold it.
    is_an_entry = is_as_sent and sent.file.path == sent.entry
    name = str(download / (sent.entry if is_an_entry else sent.entry / file.name))
    program = dataclasses.replace(program, name=name, folder=str(folder))
    return dataclasses.replace(hand_in, scored=scored, remarks=tuple(remarks)), program


def _refuse_doubled(unpacked: Unpacked, used: set[Path]) -> None:
    """A file that is used must have no namesake that may be newer."""
    attempts = {file: sent.attempt for file, sent in unpacked.origins.items()}
    for file in sorted(used):
        namesakes = [other for other in attempts if other.name == file.name]
        is_doubled = any(other.name == file.name for other in unpacked.doubled)
        if is_doubled or any(attempts[other] > attempts[file] for other in namesakes):
            copies = ", ".join(sorted(map(unpacked.name_of, namesakes)))
            raise AgentError(f"it is not clear which {file.name} is the latest: {copies}")


def _unused_code(unpacked: Unpacked, accounted_for: set[Path]) -> Iterator[str]:
    """Any of these files may have been the one that was meant, or may be somebody else's."""
    unused = []
    for file in sorted(unpacked.origins.keys() - accounted_for):
        if is_code(file.name) and python_sources(file.read_bytes(), file.name):
            unused.append(unpacked.name_of(file))
        elif is_code(file.name):
            yield f"{unpacked.name_of(file)} has no code that can be read, and may be damaged"
    if names := [*unused, *dict.fromkeys(unpacked.unseen_code)]:
        yield f"neither scored nor imported: {', '.join(names)}"
