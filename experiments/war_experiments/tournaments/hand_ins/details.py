"""Platform-specific details: full names, ids, original file names and the order of attempts."""

import contextlib
import dataclasses
import re
from pathlib import PurePosixPath, PureWindowsPath

from war_agents.user_code.source import is_code
from war_env.support.extras import require
from war_experiments.tournaments.hand_ins.listing import Listing, common_prefix
from war_experiments.tournaments.hand_ins.platforms import Layout
from war_experiments.tournaments.hand_ins.student import Student

_SUFFIXES = r"(?P<suffixes>(?:\.[A-Za-z]\w*)*)"
_UUID = r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"
_CANVAS_NUMBER = re.compile(rf"(?P<stem>.+?)-(\d\d?|{_UUID}){_SUFFIXES}")
_COPY_NUMBER = re.compile(rf"(?P<stem>.+?) ?\(\d+\){_SUFFIXES}")
# The first line of a receipt, such as "Name: Ann Lee (alee)", in any language.
_BLACKBOARD_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.+) \((?P<username>[^()\n]+)\)\s*$", re.M)
# A zip's listing has an underscore for each colon.
_BRIGHTSPACE_TIME = re.compile(
    r"(?P<date>.*[^\W\d].*|\d{4}-.*) (\d\d?)[:_]?(\d\d)(?P<half>\s?[AP]M)?", re.IGNORECASE
)


def add_details(layout: Layout, students: list[Student], listing: Listing) -> None:
    if layout == "canvas":
        for student in students:
            _undo_canvas_numbers(student)
    elif layout == "blackboard":
        _name_from_receipts(students)
    elif layout == "brightspace":
        for student in students:
            _order_by_time(student)
    elif layout == "gradescope":
        _name_from_metadata(students, listing)
    for student in students:
        _undo_numbers_of_later_attempts(student)


def _undo_canvas_numbers(student: Student) -> None:
    """Canvas turns any `helper.py` that a student has uploaded before into `helper-1.py`.

    The download holds only the current attempt. So if two files would get the same name, the
    student submitted both, and both keep their names.
    """
    names = [_strip_number(_CANVAS_NUMBER, submitted.name) for submitted in student.files]
    for index, name in enumerate(names):
        if names.count(name) == 1:
            _rename(student, index, name)


def _undo_numbers_of_later_attempts(student: Student) -> None:
    """A platform or a browser may turn a later attempt's `helper.py` into `helper(1).py`."""
    if student.attempts == 1:
        return
    files = [(_strip_number(_COPY_NUMBER, file.name), file.attempt) for file in student.files]
    for index, (name, attempt) in enumerate(files):
        attempts = [when for other, when in files if other == name]
        if len(attempts) > 1 and attempts.count(attempt) == 1:
            _rename(student, index, name)


def _strip_number(number: re.Pattern[str], path: PurePosixPath) -> PurePosixPath:
    found = number.fullmatch(path.name)
    return path.with_name(found["stem"] + found["suffixes"]) if found else path


def _rename(student: Student, index: int, name: PurePosixPath) -> None:
    submitted = student.files[index]
    student.files[index] = dataclasses.replace(submitted, name=name)
    if name != submitted.name and not is_code(name.name):  # table-1.json may be its real name.
        student.shared.insert(0, submitted)


def _name_from_receipts(students: list[Student]) -> None:
    """A username follows the assignment's title, and both may have underscores."""
    title = common_prefix(str(student.id).split("_")[:-1] for student in students)
    for student in students:
        title_and_username = str(student.id)
        student.name = student.id = "_".join(title_and_username.split("_")[len(title) :])
        # Only a receipt's name has no part for the student's own file name.
        for receipt in [file for file in student.files if file.name.name == file.entry.name]:
            text = receipt.file.head().decode(errors="replace")
            found = _BLACKBOARD_RECEIPT.match(text)
            if found and title_and_username.endswith(f"_{found['username']}"):
                student.name, student.id = found["name"], found["username"]
            _restore_names(student, text)


def _restore_names(student: Student, receipt: str) -> None:
    """In a receipt, a line with a file's original name comes before one with its present name."""
    values = [line.partition(":")[2].strip() for line in receipt.splitlines()]
    originals = dict(zip(values[1:], values, strict=False))
    for index, submitted in enumerate(student.files):
        original = PureWindowsPath(originals.get(submitted.entry.name, "")).name
        if original.strip(". ") and PurePosixPath(original).suffix == submitted.name.suffix:
            _rename(student, index, PurePosixPath(original))


def _order_by_time(student: Student) -> None:
    """Times that cannot be put in order count as one attempt, to avoid guessing the last."""
    times = [_sortable_time(submitted.attempt) for submitted in student.files]
    student.files = [
        dataclasses.replace(submitted, attempt=time if all(times) else "")
        for submitted, time in zip(student.files, times, strict=True)
    ]


def _sortable_time(text: str) -> str:
    """Empty if the date is ambiguous, such as 05-09-2025, or is not in English."""
    if found := _BRIGHTSPACE_TIME.fullmatch(text):
        with contextlib.suppress(ValueError, OverflowError):
            readable = f"{found['date']} {found[2]}:{found[3]}{found['half'] or ''}"
            return str(require("dateutil.parser", "classroom").parse(readable))
    return ""


def _name_from_metadata(students: list[Student], listing: Listing) -> None:
    yaml = require("yaml", "classroom")
    by_folder = {student.entry: student for student in students}
    folders = {student.entry.parent for student in students}
    for file in listing.files:
        if file.path.name != "submission_metadata.yml" or file.path.parent not in folders:
            continue
        try:
            submitters = _submitters(file.head(file.size))
        except (AttributeError, KeyError, TypeError, yaml.YAMLError):
            listing.skipped[file.path] = "damaged, so the students go by their folders' numbers"
            continue
        listing.skipped[file.path] = "Gradescope's list of names"
        for folder, (names, ids) in submitters.items():
            entry = file.path.parent / PurePosixPath(folder).name
            if entry not in by_folder:  # They submitted no file.
                students.append(by_folder.setdefault(entry, Student(folder, None, entry)))
            student = by_folder[entry]
            student.name, student.id = names or student.name, ids or student.id


def _submitters(content: bytes) -> dict[str, tuple[str, str]]:
    """The names and the ids for each folder. A group has several of each."""
    yaml = require("yaml", "classroom")
    # This loader reads every value as a string, so an id such as 007 stays as it is.
    metadata = yaml.load(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    found = {}
    for folder, submission in metadata.items():
        people = submission.get(":submitters") or []
        names = [person.get(":name", "") for person in people]
        ids = [person.get(":sid") or person.get(":email", "") for person in people]
        found[folder] = " & ".join(filter(None, names)), " & ".join(filter(None, ids))
    return found
