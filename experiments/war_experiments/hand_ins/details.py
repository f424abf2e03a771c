"""What a platform's download tells beyond its names: full names, ids, and the order of attempts."""

import contextlib
import dataclasses
import re
from pathlib import PurePosixPath

import dateutil.parser
import yaml

from war_agents.user_code.source import is_code
from war_experiments.hand_ins.listing import Listing, shared_start
from war_experiments.hand_ins.platforms import Layout
from war_experiments.hand_ins.student import Sent, Student

_CANVAS_VERSION = re.compile(r"(?P<stem>.+?)-(?P<version>\d\d?)(?P<suffixes>(?:\.[A-Za-z]\w*)*)")
# The first line of a receipt, such as "Name: Ann Lee (alee)", in any language.
_BLACKBOARD_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.+) \((?P<username>[^()\n]+)\)\s*$", re.M)
_BRIGHTSPACE_TIME = re.compile(r"(?P<date>.*[^\W\d].*|\d{4}-.*) (\d\d?)(\d\d)(?P<half>\s?[AP]M)?")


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


def _undo_canvas_numbers(student: Student) -> None:
    """Canvas turns a student's second `helper.py` into `helper-1.py`."""
    undone = [_without_number(sent) for sent in student.sent]
    names = [sent.name for sent in undone]
    as_sent = {sent.name for sent in student.sent}
    for place, (sent, plain) in enumerate(zip(student.sent, undone, strict=True)):
        # Without a part.py, part-1.py and part-2.py are the student's own names.
        if plain.version and (plain.name in as_sent or names.count(plain.name) == 1):
            student.sent[place] = plain
            if not is_code(sent.name.name):  # They may have called it table-1.json themselves.
                student.shared.append(sent)


def _without_number(sent: Sent) -> Sent:
    if found := _CANVAS_VERSION.fullmatch(sent.name.name):
        name = sent.name.with_name(found["stem"] + found["suffixes"])
        return dataclasses.replace(sent, name=name, version=int(found["version"]))
    return sent


def _name_from_receipts(students: list[Student]) -> None:
    """A username follows the assignment's title, and both may have underscores."""
    title = shared_start(str(student.id).split("_")[:-1] for student in students)
    for student in students:
        title_and_username = str(student.id)
        student.name = student.id = "_".join(title_and_username.split("_")[len(title) :])
        for sent in student.sent:
            if sent.name.name == sent.entry.name:  # Only a receipt has no name of the student's.
                found = _BLACKBOARD_RECEIPT.match(sent.file.start(500).decode(errors="replace"))
                if found and title_and_username.endswith(f"_{found['username']}"):
                    student.name, student.id = found["name"], found["username"]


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
            return str(dateutil.parser.parse(readable))
    return ""


def _name_from_metadata(students: list[Student], listing: Listing) -> None:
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
    # This loader makes nothing but strings, so an id such as 007 stays as it is.
    metadata = yaml.load(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    found = {}
    for folder, submission in metadata.items():
        people = submission.get(":submitters") or []
        names = [person.get(":name", "") for person in people]
        ids = [person.get(":sid") or person.get(":email", "") for person in people]
        found[folder] = " & ".join(filter(None, names)), " & ".join(filter(None, ids))
    return found
