"""Students whom no platform has named: each is a folder, such as a repository, or a file."""

import re
from collections.abc import Container
from dataclasses import dataclass
from pathlib import PurePosixPath

from war_agents.user_code.imports import imported_packages
from war_agents.user_code.source import is_code, python_sources
from war_experiments.hand_ins.listing import File, Listing
from war_experiments.hand_ins.student import Sent, Student

_NOT_WORK = re.compile(r"(readme|license|index|requirements)(\.\w+)?|.*\.(csv|xlsx)", re.IGNORECASE)
_OUR_RESULTS = {"tournament.csv", "leaderboard.html"}
# Of a loose file that no code names. One student's video must not be copied for all the others.
_MOST_BYTES_JUST_IN_CASE = 5_000_000


@dataclass(frozen=True)
class _Entry:
    """A file or a folder, with all its files."""

    path: PurePosixPath
    files: list[File]

    @property
    def is_file(self) -> bool:
        return any(file.path == self.path for file in self.files)

    @property
    def name(self) -> str:
        return stem_of(self.path.name) if self.is_file else self.path.name

    @property
    def may_play(self) -> bool:
        names = [file.path.name.lower() for file in self.files]
        return any(is_code(name) or name.endswith((".zip", "policy.pth")) for name in names)

    @property
    def is_our_results(self) -> bool:
        return not self.may_play and {file.path.name for file in self.files} >= _OUR_RESULTS

    def sent(self, inside: PurePosixPath) -> list[Sent]:
        return [Sent(file, file.path.relative_to(inside), self.path) for file in self.files]


def stem_of(file: str) -> str:
    """A file's name without its suffix, or without both of `.py.txt`."""
    return re.sub(r"(\.py|\.ipynb)?\.\w+$", "", PurePosixPath(file).name) or file


def plain_students(
    listing: Listing, folder: PurePosixPath, taken: Container[PurePosixPath]
) -> list[Student]:
    """The students right in a folder, but for what is `taken`. The rest is marked as skipped."""
    entries = [entry for entry in _entries(listing, folder) if entry.path not in taken]
    code = [
        source
        for entry in entries
        if entry.is_file and is_code(entry.path.name)
        for source in python_sources(entry.files[0].start(), entry.path.name)
    ]
    imported, all_code = imported_packages(code), "\n".join(code)

    students: dict[tuple[str, bool], Student] = {}
    for entry in entries:
        if reason := _why_nobodys(entry, imported, all_code):
            listing.skipped[entry.path] = reason
        else:  # ann.py and ann.pdf are one student's.
            student = Student(entry.name, None, entry.path)
            student = students.setdefault((entry.name, entry.is_file), student)
            student.sent += entry.sent(inside=folder if entry.is_file else entry.path)

    # Students with loose files all work in this folder, so they may use what else lies in it.
    authors = {entry.name for entry in entries if entry.is_file and entry.may_play}
    shared = [
        sent
        for entry in entries
        if entry.name in imported or not (entry.may_play or entry.name in authors)
        for sent in entry.sent(inside=folder)
        if entry.path in listing.skipped or sent.file.size <= _MOST_BYTES_JUST_IN_CASE
    ]
    for (name, is_file), student in students.items():
        student.shared = shared if is_file and name in authors else []
    return list(students.values())


def class_folder(listing: Listing) -> PurePosixPath:
    """The folder that holds the students: a download often has one around them all."""
    folder = PurePosixPath()
    while True:
        entries = [entry for entry in _entries(listing, folder) if not entry.is_our_results]
        work = [entry for entry in entries if entry.may_play or not entry.is_file]
        if len(work) != 1 or work[0].is_file:
            return folder
        programs = sum(entry.may_play for entry in _entries(listing, work[0].path))
        # Beside a document, a folder with one program is one student's, and not the class.
        if programs < (1 if len(entries) == 1 else 2):
            return folder
        folder = work[0].path


def _entries(listing: Listing, folder: PurePosixPath) -> list[_Entry]:
    """The files and folders right in a folder, in order."""
    depth = len(folder.parts)
    files: dict[str, list[File]] = {}
    for path in listing.folders:
        if folder in path.parents:
            files.setdefault(path.parts[depth], [])
    for file in listing.files:
        if folder in file.path.parents:
            files.setdefault(file.path.parts[depth], []).append(file)
    return [_Entry(folder / name, files[name]) for name in sorted(files)]


def _why_nobodys(entry: _Entry, imported: set[str], code: str) -> str | None:
    """Why an entry is no student's work; None if it could be."""
    if entry.is_our_results:
        return "the results of an earlier run"
    if entry.may_play:
        is_used = entry.name in imported and not any(map(File.has_strategy, entry.files))
    else:  # As in open("table.json").
        is_used = bool(re.search(rf"""["'](\./)?{re.escape(entry.path.name)}["'/\\]""", code))
    if is_used:
        return "used by students' files beside it, so each of those students gets a copy"
    if entry.is_file and not entry.may_play and _NOT_WORK.fullmatch(entry.path.name):
        return "a table or a page beside the students' work"
    return None
