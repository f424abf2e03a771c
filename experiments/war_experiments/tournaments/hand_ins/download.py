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
from war_experiments.tournaments.hand_ins.layouts import detect_layout, group_by_student
from war_experiments.tournaments.hand_ins.listing import (
    HIDDEN,
    Listing,
    file_on_disk,
    is_model,
    open_listing,
)
from war_experiments.tournaments.hand_ins.plain import stem_of
from war_experiments.tournaments.hand_ins.platforms import LAYOUTS, Layout, parse_name, title_of
from war_experiments.tournaments.hand_ins.student import Student, SubmittedFile
from war_experiments.tournaments.hand_ins.unpacking import Unpacked, brief_list, unpack
from war_experiments.tournaments.hand_ins.uses import used_by


@dataclass(frozen=True)
class HandIn:
    """One student's, or one group's, part of a download."""

    name: str
    """If two students have the same name, each one's id is appended."""
    student_id: str | None
    """The platform's id for the student."""
    files: tuple[str, ...]
    """The files of all attempts, as paths in the download."""
    attempts: int
    scored: str | None
    """The scored file's path in the download; None if there is a `problem`."""
    problem: str | None
    remarks: tuple[str, ...]
    """Warnings about the files, such as which were left out."""


@dataclass(frozen=True)
class Download:
    """How a class's hand-ins were read. Each file belongs to one student, or is `skipped`.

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
        """The layout, the number of students and the skipped files, in a sentence or two."""
        count = len(self.hand_ins)
        parts = ["1 student" if count == 1 else f"{count} students"]
        if several := sum(hand_in.attempts > 1 for hand_in in self.hand_ins):
            parts.append(f"{several} with several attempts")
        if problems := sum(hand_in.problem is not None for hand_in in self.hand_ins):
            parts.append(f"{problems} with nothing to score")
        skipped = [path for path, reason in self.skipped if reason != HIDDEN]
        reported = [brief_list(skipped)] if skipped else []
        # A hidden file could hold code, so name each one. macOS adds a ._name for every file.
        names = (PurePosixPath(path).name for path, reason in self.skipped if reason == HIDDEN)
        if hidden := sorted({"._*" if name.startswith("._") else name for name in names}):
            reported.append(f"{', '.join(hidden)} ({HIDDEN})")
        sentence = f"{title_of(self.layout)}: {', '.join(parts)}."
        return f"{sentence} Skipped: {'; '.join(reported)}." if reported else sentence


def read_hand_ins(path: str | os.PathLike[str], layout: Layout | None = None) -> Download:
    """Find each student and their strategy, as `tournament` does. None of their code runs.

    Args:
        path: A course platform's download, or any folder or zip of students' files and folders.
        layout: "moodle", "canvas", "blackboard", "brightspace", "gradescope" or "plain". None
            detects the layout, and raises `ValueError` if two are likely.
    """
    os.stat(path)  # Raises the usual OSError if the path is missing.
    if not holds_hand_ins(Path(path)):
        raise InputError(f"{path} is neither a folder of hand-ins nor a whole zip of them")
    with tempfile.TemporaryDirectory(prefix="war-hand-ins-", ignore_cleanup_errors=True) as scratch:
        return read_download(Path(path), layout, Path(scratch))[0]


def holds_hand_ins(path: Path) -> bool:
    """Whether this is a folder or a zip, and not a model. Only its list of files is read."""
    if path.is_dir():
        return not (path / "policy.pth").exists()
    with contextlib.suppress(Exception), open_listing(path) as listing:
        parts = {part for file in listing.files for part in file.path.parts}
        if any(parse_name(layout, part) for layout in LAYOUTS for part in parts):
            return True
        only_a_zip = len(listing.files) == 1 and listing.files[0].path.suffix.lower() == ".zip"
        return not is_model(listing) and not only_a_zip
    return False  # Not a zip, or damaged. Loading the file as a model reports which.


def read_download(
    path: Path, layout: Layout | None, scratch: Path
) -> tuple[Download, list[Program]]:
    """The `Download`, and each student's program. Students' folders are made in `scratch`."""
    _require_classroom_extra()
    with open_listing(path) as listing:
        layout = one_of("layout", layout or detect_layout(listing, str(path)), LAYOUTS)
        students = _with_unique_names(group_by_student(listing, layout))
        if not students:
            raise InputError(f"{path} holds no hand-ins")
        hand_ins, programs = zip(*(_read_student(s, path, scratch) for s in students), strict=True)
    skipped = tuple((str(name), reason) for name, reason in sorted(listing.skipped.items()))
    return Download(str(path), layout, hand_ins, skipped), list(programs)


def students_of(files: Sequence[Path]) -> dict[Path, Student]:
    """The student of each file, if a platform has named the file or its folder."""
    listed_files = {file_on_disk(path, PurePosixPath(*path.parts[-2:])): path for path in files}
    listing = Listing(list(listed_files))
    with contextlib.suppress(InputError):  # If two layouts fit, the files keep their names.
        if (layout := detect_layout(listing, "")) != "plain":
            students = _with_unique_names(group_by_student(listing, layout))
            return {listed_files[submitted.file]: s for s in students for submitted in s.files}
    return {}


def read_own_files(paths: Sequence[Path], scratch: Path) -> tuple[HandIn, Program]:
    """One student's files, zips and folders, as they would be read once handed in."""
    _require_classroom_extra()
    first = PurePosixPath(paths[0].absolute().name)
    student = Student(stem_of(first.name), None, first)
    for path in paths:
        path.stat()  # Raises the usual OSError if the path is missing.
        entry = PurePosixPath(path.absolute().name)
        if path.is_dir():
            inside = PurePosixPath() if len(paths) == 1 else entry
            with open_listing(path) as listing:
                student.files += [
                    SubmittedFile(file, inside / file.path, entry) for file in listing.files
                ]
        else:
            student.files.append(SubmittedFile(file_on_disk(path, entry), entry, entry))
    return _read_student(student, Path(), scratch)


def _require_classroom_extra() -> None:
    """Even a .py file may need the extra, as a notebook's export that imports IPython does."""
    for package in ("IPython", "dateutil", "yaml"):
        require_installed(package, "classroom")


def _with_unique_names(students: list[Student]) -> list[Student]:
    name_counts = Counter(student.name for student in students)
    for student in students:
        if name_counts[student.name] > 1 and student.id:
            student.name += f" {student.id}"
    return students


def _read_student(student: Student, download: Path, scratch: Path) -> tuple[HandIn, Program]:
    folder = Path(tempfile.mkdtemp(dir=scratch), "hand-in")
    unpacked = unpack(student, folder)
    files = tuple(str(submitted.file.path) for submitted in student.files)
    hand_in = HandIn(student.name, student.id, files, student.attempts, None, None, ())
    try:
        file = choose(unpacked)
        used = used_by(file, folder, unpacked.origins)
        _check_unambiguous(unpacked, used)
        program = find_program(str(file))
    except (AgentError, OSError) as error:
        name = str(download / student.entry)
        program = Program("script", name, name, b"", "none", fault=str(error))
        remarks = [remark for remark in unpacked.remarks() if remark not in str(error)]
        in_error = {path for path in unpacked.origins if unpacked.name_of(path) in str(error)}
        remarks += _unused_code(unpacked, in_error)
        return dataclasses.replace(hand_in, problem=str(error), remarks=tuple(remarks)), program

    submitted = unpacked.origins[file / "policy.pth" if file.is_dir() else file]
    has_submitted_name = file.name == submitted.name.name
    scored = str(submitted.file.path)
    if not has_submitted_name:
        scored += f": {file.name}"
    remarks = unpacked.remarks()
    if submitted.attempt != max(other.attempt for other in student.files):
        remarks.append(f"the last attempt has no strategy, so {file.name} is from an earlier one")
    earlier = sorted(path for path in used if unpacked.origins[path].attempt < submitted.attempt)
    if earlier:
        names = ", ".join(map(unpacked.name_of, earlier))
        remarks.append(f"{file.name} uses {names} from an earlier attempt")
    remarks += _unused_code(unpacked, {file, *used})
    # Keep this name stable: the duel's seed is derived from it, and checkpoints store it.
    is_an_entry = has_submitted_name and submitted.file.path == submitted.entry
    name = str(download / (submitted.entry if is_an_entry else submitted.entry / file.name))
    program = dataclasses.replace(program, name=name, folder=str(folder))
    return dataclasses.replace(hand_in, scored=scored, remarks=tuple(remarks)), program


def _check_unambiguous(unpacked: Unpacked, used: set[Path]) -> None:
    """Raise if a used file has the same name as another file that may be newer."""
    attempts = {file: submitted.attempt for file, submitted in unpacked.origins.items()}
    for file in sorted(used):
        same_name = [other for other in attempts if other.name == file.name]
        is_duplicate = any(other.name == file.name for other in unpacked.duplicates)
        if is_duplicate or any(attempts[other] > attempts[file] for other in same_name):
            copies = ", ".join(sorted(map(unpacked.name_of, same_name)))
            raise AgentError(f"it is not clear which {file.name} is the latest: {copies}")


def _unused_code(unpacked: Unpacked, accounted_for: set[Path]) -> Iterator[str]:
    """Remarks on unused code, which may be the intended strategy or another student's work."""
    unused = []
    for file in sorted(unpacked.origins.keys() - accounted_for):
        if is_code(file.name) and python_sources(file.read_bytes(), file.name):
            unused.append(unpacked.name_of(file))
        elif is_code(file.name):
            yield f"{unpacked.name_of(file)} has no code that can be read, and may be damaged"
    if names := [*unused, *dict.fromkeys(unpacked.omitted_code)]:
        yield f"neither scored nor imported: {', '.join(names)}"
