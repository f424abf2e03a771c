"""What a platform's download tells beyond its names: full names, ids, and the order of attempts."""

import contextlib
import dataclasses
import re
from pathlib import PurePosixPath, PureWindowsPath

from war_agents.user_code.source import is_code
from war_env.support.extras import require
from war_experiments.tournaments.hand_ins.listing import Listing, shared_start
from war_experiments.tournaments.hand_ins.platforms import Layout
from war_experiments.tournaments.hand_ins.student import Student

_SUFFIXES = r"(?P<suffixes>(?:\.[A-Za-z]\w*)*)"
_UUID = r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"
_CANVAS_NUMBER = re.compile(rf"(?P<stem>.+?)-(\d\d?|{_UUID}){_SUFFIXES}")
_COPYS_NUMBER = re.compile(rf"(?P<stem>.+?) ?\(\d+\){_SUFFIXES}")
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

    Its download holds only the current attempt. So where two files would get one name, both are
    the student's, and keep the names that they have.
    """
    names = [_without(_CANVAS_NUMBER, sent.name) for sent in student.sent]
    for place, name in enumerate(names):
        if names.count(name) == 1:
            _rename(student, place, name)


def _undo_numbers_of_later_attempts(student: Student) -> None:
    """A platform or a browser may turn a later attempt's `helper.py` into `helper(1).py`."""
    if student.attempts == 1:
        return
    files = [(_without(_COPYS_NUMBER, sent.name), sent.attempt) for sent in student.sent]
    for place, (name, attempt) in enumerate(files):
        attempts = [then for other, then in files if other == name]
        if len(attempts) > 1 and attempts.count(attempt) == 1:
            _rename(student, place, name)


def _without(number: re.Pattern[str], path: PurePosixPath) -> PurePosixPath:
    found = number.fullmatch(path.name)
    return path.with_name(found["stem"] + found["suffixes"]) if found else path


def _rename(student: Student, place: int, name: PurePosixPath) -> None:
    sent = student.sent[place]
    student.sent[place] = dataclasses.replace(sent, name=name)
    if name != sent.name and not is_code(name.name):  # They may have called it table-1.json.
        student.shared.insert(0, sent)


def _name_from_receipts(students: list[Student]) -> None:
    """A username follows the assignment's title, and both may have underscores."""
    title = shared_start(str(student.id).split("_")[:-1] for student in students)
    for student in students:
        title_and_username = str(student.id)
        student.name = student.id = "_".join(title_and_username.split("_")[len(title) :])
        # Only a receipt has no name of the student's.
        for receipt in [sent for sent in student.sent if sent.name.name == sent.entry.name]:
            text = receipt.file.start().decode(errors="replace")
            found = _BLACKBOARD_RECEIPT.match(text)
            if found and title_and_username.endswith(f"_{found['username']}"):
                student.name, student.id = found["name"], found["username"]
            _restore_names(student, text)


def _restore_names(student: Student, receipt: str) -> None:
    """In a receipt, a line with a file's original name comes before one with its present name."""
    values = [line.partition(":")[2].strip() for line in receipt.splitlines()]
    originals = dict(zip(values[1:], values, strict=False))
    for place, sent in enumerate(student.sent):
        original = PureWindowsPath(originals.get(sent.entry.name, "")).name
        if original.strip(". ") and PurePosixPath(original).suffix == sent.name.suffix:
            _rename(student, place, PurePosixPath(original))


def _order_by_time(student: Student) -> None:
    """Times that cannot be put in order count as one attempt, so none is taken for the last."""
    times = [_sortable_time(sent.attempt) for sent in student.sent]
    student.sent = [
        dataclasses.replace(sent, attempt=time if all(times) else "")
        for sent, time in zip(student.sent, times, strict=True)
    ]


def _sortable_time(text: str) -> str:
    """Empty for a date such as 05-09-2025, which could be in May, or in another language."""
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
            submitters = _submitters(file.start(file.size))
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
    # This loader makes nothing but strings, so an id such as 007 stays as it is.
    metadata = yaml.load(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    found = {}
    for folder, submission in metadata.items():
        people = submission.get(":submitters") or []
        names = [person.get(":name", "") for person in people]
        ids = [person.get(":sid") or person.get(":email", "") for person in people]
        found[folder] = " & ".join(filter(None, names)), " & ".join(filter(None, ids))
    return found
