"""Detecting a download's layout, and grouping its files by student."""

from pathlib import PurePosixPath
from typing import NamedTuple

from war_agents.user_code.source import is_code
from war_env.support.checks import InputError
from war_experiments.tournaments.hand_ins.details import add_details
from war_experiments.tournaments.hand_ins.listing import File, Listing, common_prefix
from war_experiments.tournaments.hand_ins.plain import class_folder, plain_students
from war_experiments.tournaments.hand_ins.platforms import (
    LAYOUTS,
    Layout,
    ParsedName,
    parse_name,
    title_of,
)
from war_experiments.tournaments.hand_ins.student import Student, SubmittedFile


class _Entry(NamedTuple):
    """A file or a folder that a platform has named, with its files."""

    named: ParsedName
    files: list[File]


def detect_layout(listing: Listing, download: str) -> Layout:
    """The one layout that fits. Where two are likely, raise and name both."""
    # Canvas's patterns are so loose that another platform's or a teacher's names may match.
    likely: list[Layout] = [
        layout for layout in LAYOUTS if layout != "canvas" and _fits(listing, layout)
    ]
    if not likely and _fits(listing, "canvas"):
        likely = _canvas_or_plain(listing)
    if len(likely) > 1:
        choices = " or as ".join(_describe(listing, layout) for layout in likely)
        raise InputError(f"{download} can be read as {choices}; choose one with --layout")
    return likely[0] if likely else "plain"


def group_by_student(listing: Listing, layout: Layout) -> list[Student]:
    """Every file goes to one student, or into the listing's `skipped`."""
    entries = _named_entries(listing, layout)
    by_key: dict[str, Student] = {}
    for path, (named, files) in entries.items():
        student = Student(named.name, named.id or None, path)
        student = by_key.setdefault(named.id or named.name, student)
        for file in files:
            loose = file.path == path
            name = PurePosixPath(named.file or path.name) if loose else file.path.relative_to(path)
            student.files.append(SubmittedFile(file, name, path, named.attempt))
    students = list(by_key.values())
    add_details(layout, students, listing)

    # Read any other files as in the plain layout: they may have come by email.
    containers = {PurePosixPath(), *(folder for path in entries for folder in path.parents)}
    if not entries:
        innermost = class_folder(listing)
        containers |= {innermost, *innermost.parents}
    for folder in sorted(containers):
        taken = {*entries, *containers, *listing.skipped}
        beside = [student for student in by_key.values() if student.entry.parent == folder]
        students += plain_students(listing, folder, taken, beside)
    return sorted(students, key=lambda student: student.entry)


def _named_entries(listing: Listing, layout: Layout) -> dict[PurePosixPath, _Entry]:
    """The outermost files and folders with this platform's names, in order."""
    entries: dict[PurePosixPath, _Entry] = {}

    def entry_of(path: PurePosixPath) -> _Entry | None:
        for depth, part in enumerate(path.parts, 1):
            if named := parse_name(layout, part):
                return entries.setdefault(PurePosixPath(*path.parts[:depth]), _Entry(named, []))
        return None

    for folder in listing.folders:
        entry_of(folder)
    for file in listing.files:
        if entry := entry_of(file.path):
            entry.files.append(file)
    return dict(sorted(entries.items()))


def _fits(listing: Listing, layout: Layout) -> bool:
    """Whether the platform's pattern matches the students, not just a few files of one student."""
    entries = _named_entries(listing, layout)
    if not entries:
        return False
    named_files = {file for entry in entries.values() for file in entry.files}
    others = [f.path for f in listing.files if f not in named_files and is_code(f.path.name)]
    depth = len(common_prefix(path.parent.parts for path in (*entries, *others)))
    if layout != "canvas" and any(len(path.parts) == depth + 1 for path in entries):
        return True
    with_others = {path.parts[depth] for path in others}
    only_named = {path.parts[depth] for path in entries} - with_others
    return len(only_named) >= len(with_others)


def _canvas_or_plain(listing: Listing) -> list[Layout]:
    entries = list(_named_entries(listing, "canvas").values())
    students = {(entry.named.id, entry.named.name) for entry in entries}
    uploads = {(entry.named.upload, entry.named.file) for entry in entries if entry.named.upload}
    # On Canvas, a student's number goes with one name, and an upload's number with one file.
    if len(dict(students)) < len(students) or len(dict(uploads)) < len(uploads):
        return ["plain"]
    strategies = [file for entry in entries for file in entry.files if file.has_strategy()]
    # Such as hw_1_1_ann.py and hw_1_2_bo.py, where the only name is the assignment's.
    one_name = len({name for _, name in students}) == 1
    return ["canvas", "plain"] if one_name and len(strategies) > 1 else ["canvas"]


def _describe(listing: Listing, layout: Layout) -> str:
    copy = Listing(listing.files, listing.folders, dict(listing.skipped))
    names = [student.name for student in group_by_student(copy, layout)]
    shown = ", ".join(names[:3])
    if len(names) > 3:
        shown += ", ..."
    return f"{layout} ({title_of(layout)}, with {len(names)}: {shown})"
